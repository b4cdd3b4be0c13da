#include "isel/extract/improve.h"
#include "tests/isel/choice_graphs.h"

#include <doctest/doctest.h>

#include <cmath>
#include <random>

using namespace egc;
using namespace egc::test;

namespace {

double extracted_cost(const ChoiceGraph& graph) {
  Estimate estimate;
  Estimator().run(graph, estimate);
  if (estimate.choice[0] == no_option) return INFINITY;
  const double claimed = Improver().run(graph, estimate);
  CHECK(claimed == true_cost(graph, estimate.choice));
  return claimed;
}

} // namespace

TEST_CASE("a value that is needed anyway is free to a second user") {
  // As trees, slot 2 is cheaper alone (3) than through slot 1 (1 + 5).
  CHECK(extracted_cost(graph_of({{{0, {1, 2}}}, {{5, {}}}, {{3, {}}, {1, {1}}}})) == 6);
}

TEST_CASE("sharing pays for a value that no single user would choose") {
  const std::vector<Offer> user{{3, {}}, {1, {4}}};
  ChoiceGraph graph = graph_of({{{0, {1, 2, 3}}}, user, user, user, {{4, {}}}});
  graph.slots[4].sharing = 3;
  CHECK(extracted_cost(graph) == 7);
}

TEST_CASE("a free cycle is no cover") {
  CHECK(extracted_cost(graph_of({{{0, {1}}, {9, {}}}, {{0, {0}}, {7, {}}}})) == 7);
  CHECK(std::isinf(extracted_cost(graph_of({{{0, {1}}}, {{0, {0}}}}))));
}

TEST_CASE("a change may free a long chain, unless it does so by a cycle") {
  constexpr SlotId length = 500;
  const auto improved_cost = [](const Offer& other) {
    Offers slots{{{0, {1, 2}}}, {{1, {3}}, other}, {{0, {1}}}};
    for (SlotId link = 1; link < length; ++link) slots.push_back({{1, {link + 3}}});
    slots.push_back({{1, {}}});
    const ChoiceGraph graph = graph_of(slots);
    Estimate estimate;
    Estimator().run(graph, estimate);
    estimate.choice[1] = graph.slots[1].first_option;
    return Improver().run(graph, estimate);
  };
  CHECK(improved_cost({9, {}}) == 9);
  CHECK(improved_cost({9, {2}}) == length + 1);
}

TEST_CASE("random graphs get a cover whenever there is one, close to the cheapest") {
  std::mt19937 random(1);
  double found_total = 0, best_total = 0;
  for (int round = 0; round < 300; ++round) {
    Offers slots(7);
    for (auto& offers : slots) {
      offers.resize(1 + random() % 3);
      for (Offer& offer : offers) {
        offer.operands.resize(random() % 3);
        offer.cost = float(random() % (offer.operands.empty() ? 20 : 4));
        for (SlotId& operand : offer.operands) operand = random() % slots.size();
      }
    }
    ChoiceGraph graph = graph_of(slots);
    for (auto& slot : graph.slots) slot.sharing = float(1 + random() % 3);
    const double found = extracted_cost(graph), best = try_all_covers(graph).least;
    REQUIRE(std::isinf(found) == std::isinf(best));
    if (std::isinf(best)) continue;
    found_total += found;
    best_total += best;
  }
  CHECK(found_total <= 1.03 * best_total);
}
