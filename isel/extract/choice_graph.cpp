#include "isel/extract/choice_graph.h"

namespace egc {

std::vector<SlotId> ChoiceGraph::used_slots(std::span<const OptionId> choice) const {
  std::vector<SlotId> used;
  std::vector<bool> seen(slots.size());
  for (std::vector<SlotId> work = roots; !work.empty();) {
    const SlotId slot = work.back();
    work.pop_back();
    if (seen[slot]) continue;
    seen[slot] = true;
    used.push_back(slot);
    for (const SlotId operand : operands_of(choice[slot])) work.push_back(operand);
  }
  return used;
}

double ChoiceGraph::cost_of(std::span<const OptionId> choice) const {
  double total = 0;
  for (const SlotId slot : used_slots(choice)) total += options[choice[slot]].cost;
  return total;
}

} // namespace egc
