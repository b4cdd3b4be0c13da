#include "tests/isel/choice_graphs.h"

#include <cmath>

namespace egc::test {

namespace {

class Pricer {
public:
  Pricer(const ChoiceGraph& graph, const std::vector<OptionId>& choice, std::span<const OptionClaim> claims)
      : graph_(graph), choice_(choice), claims_(claims), states_(graph.slots.size()) {}

  double add(SlotId slot) {
    if (states_[slot] == Paid) return 0;
    if (states_[slot] == Open || choice_[slot] == no_option) return INFINITY;
    states_[slot] = Open;
    if (!claims_.empty() && claims_[choice_[slot]]) {
      const OptionClaim claim = claims_[choice_[slot]];
      for (const OptionClaim other : granted_)
        if (other.resource == claim.resource && other.claimant != claim.claimant) return INFINITY;
      granted_.push_back(claim);
    }
    double total = graph_.options[choice_[slot]].cost;
    for (const SlotId operand : graph_.operands_of(choice_[slot])) total += add(operand);
    states_[slot] = Paid;
    return total;
  }

private:
  enum State : char { Unseen, Open, Paid };
  const ChoiceGraph& graph_;
  const std::vector<OptionId>& choice_;
  std::span<const OptionClaim> claims_;
  std::vector<State> states_;
  std::vector<OptionClaim> granted_;
};

void complete(const ChoiceGraph& graph, std::vector<OptionId>& choice, std::vector<SlotId>& needed, std::size_t next,
              auto& visit) {
  while (next < needed.size() && choice[needed[next]] != no_option) ++next;
  if (next == needed.size()) return visit();
  const SlotId slot = needed[next];
  const std::size_t count = needed.size();
  for (const OptionId option : graph.options_of(slot)) {
    choice[slot] = option;
    for (const SlotId operand : graph.operands_of(option)) needed.push_back(operand);
    complete(graph, choice, needed, next + 1, visit);
    needed.resize(count);
  }
  choice[slot] = no_option;
}

} // namespace

ChoiceGraph graph_of(const Offers& slots) {
  ChoiceGraph graph{.roots = {0}};
  for (const auto& offers : slots) {
    graph.slots.push_back({OptionId(graph.options.size()), OptionId(graph.options.size() + offers.size())});
    for (const Offer& offer : offers) {
      const auto first = std::uint32_t(graph.operands.size());
      graph.operands.insert(graph.operands.end(), offer.operands.begin(), offer.operands.end());
      graph.options.push_back({offer.cost, first, std::uint32_t(graph.operands.size())});
    }
  }
  return graph;
}

double true_cost(const ChoiceGraph& graph, const std::vector<OptionId>& choice, std::span<const OptionClaim> claims) {
  Pricer pricer(graph, choice, claims);
  double total = 0;
  for (const SlotId root : graph.roots) total += pricer.add(root);
  return total;
}

Extremes try_all_covers(const ChoiceGraph& graph, std::span<const OptionClaim> claims) {
  Extremes extremes{INFINITY, {}};
  double most = -1;
  std::vector<OptionId> choice(graph.slots.size(), no_option);
  std::vector<SlotId> needed = graph.roots;
  const auto visit = [&] {
    const double cost = true_cost(graph, choice, claims);
    extremes.least = std::min(extremes.least, cost);
    if (std::isinf(cost) || cost <= most) return;
    most = cost;
    extremes.dearest = choice;
  };
  complete(graph, choice, needed, 0, visit);
  return extremes;
}

} // namespace egc::test
