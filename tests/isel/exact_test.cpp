#include "tests/isel/choice_graphs.h"

#include <doctest/doctest.h>

#include <random>

using namespace egc;
using namespace egc::test;

namespace {

constexpr std::int64_t ample = 100'000'000;

/// Operands mostly lie further down, so that there is sharing as well as cycles. Few costs make for many ties.
ChoiceGraph random_graph(std::mt19937& random) {
  Offers slots(5 + random() % 6);
  const unsigned dearest = 2 + random() % 12, cycles = 1 + random() % 6;
  for (SlotId slot = 0; slot < slots.size(); ++slot) {
    const SlotId below = slots.size() - slot - 1;
    slots[slot].resize(1 + random() % 3);
    for (Offer& offer : slots[slot]) {
      offer.operands.resize(below < 3 ? random() % 2 : random() % 4);
      offer.cost = float(random() % dearest + (offer.operands.empty() ? below : 0)) / 4;
      for (SlotId& operand : offer.operands)
        operand = below == 0 || random() % cycles == 0 ? random() % slots.size() : slot + 1 + random() % below;
    }
  }
  ChoiceGraph graph = graph_of(slots);
  for (unsigned more = random() % 4; more > 0; --more) graph.roots.push_back(random() % slots.size());
  return graph;
}

/// Each root needs one of a few sets, as in set cover, where bounds are weak and the search must branch.
ChoiceGraph covering_graph(std::mt19937& random) {
  constexpr SlotId elements = 7, sets = 6;
  Offers slots(elements + sets);
  for (SlotId element = 0; element < elements; ++element)
    for (int i = 0; i < 2; ++i) slots[element].push_back({float(random() % 2), {elements + SlotId(random() % sets)}});
  for (SlotId set = elements; set < slots.size(); ++set)
    slots[set] = {{float(8 + random() % 3), {}}, {float(random() % 6), {SlotId(random() % slots.size())}}};
  ChoiceGraph graph = graph_of(slots);
  for (SlotId element = 1; element < elements; ++element) graph.roots.push_back(element);
  return graph;
}

std::vector<OptionClaim> random_claims(const ChoiceGraph& graph, std::mt19937& random) {
  std::vector<OptionClaim> claims(graph.options.size());
  if (random() % 2 == 0) return claims;
  for (OptionClaim& claim : claims)
    if (random() % 3 == 0) claim = {std::uint32_t(random() % 2), std::uint32_t(random() % 3)};
  return claims;
}

} // namespace

TEST_CASE("the exact search agrees with brute force, and its bound holds when it is cut short") {
  unsigned improved = 0, cut_short = 0;
  for (unsigned seed = 0; seed < 3000; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    const ChoiceGraph graph = seed % 32 == 0 ? covering_graph(random) : random_graph(random);
    const std::vector<OptionClaim> claims = random_claims(graph, random);
    const auto [least, dearest] = try_all_covers(graph, claims);
    if (dearest.empty()) continue;
    const double most = true_cost(graph, dearest, claims);
    improved += least < most;

    std::vector<OptionId> choice = dearest;
    const CoverProof proof = find_cheapest(graph, claims, ample, choice);
    REQUIRE(proof.is_cheapest);
    REQUIRE(proof.lower_bound == least);
    REQUIRE(true_cost(graph, choice, claims) == least);

    choice = dearest;
    const CoverProof hasty = find_cheapest(graph, claims, random() % (proof.steps + 1), choice);
    cut_short += !hasty.is_cheapest;
    REQUIRE(hasty.lower_bound <= least);
    REQUIRE(true_cost(graph, choice, claims) <= (hasty.is_cheapest ? least : most));
  }
  CHECK(improved > 1500);
  CHECK(cut_short > 200);
}

TEST_CASE("parts that share one slot are searched one by one") {
  // Any two of a triangle's corners serve its three sides, which no bound by cuts can show.
  constexpr SlotId triangles = 60, shared = 0;
  Offers slots{{{1, {}}}};
  std::vector<SlotId> sides;
  for (SlotId i = 0; i < triangles; ++i) {
    const SlotId first = slots.size();
    slots.resize(first + 3, {{2, {shared}}, {3, {}}});
    for (SlotId side = 0; side < 3; ++side) {
      sides.push_back(slots.size());
      slots.push_back({{0, {first + side}}, {0, {first + (side + 1) % 3}}});
    }
  }
  ChoiceGraph graph = graph_of(slots);
  graph.roots = sides;
  std::vector<OptionId> choice;
  for (const ChoiceGraph::Slot& slot : graph.slots) choice.push_back(slot.first_option);
  CHECK(find_cheapest(graph, std::vector<OptionClaim>(graph.options.size()), 1'000'000, choice).is_cheapest);
  CHECK(true_cost(graph, choice) == 1 + triangles * 4);
}
