#include "isel/extract/exact/problem.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/IntEqClasses.h>

#include <algorithm>
namespace egc::exact {

void Problem::add_slot(bool as_goal) {
  if (as_goal) roots.push_back(slots.size());
  is_goal.push_back(as_goal);
  slots.push_back({OptionId(options.size()), OptionId(options.size())});
}

void Problem::add_option(float cost, std::span<const SlotId> needs, OptionId origin, OptionClaim claim) {
  options.push_back({cost, std::uint32_t(operands.size()), std::uint32_t(operands.size() + needs.size())});
  operands.insert(operands.end(), needs.begin(), needs.end());
  details.push_back({origin, SlotId(slots.size() - 1), claim});
  has_claims |= bool(claim);
  ++slots.back().end_option;
}

void Problem::require(SlotId slot) {
  if (!is_goal[slot]) roots.push_back(slot);
  is_goal[slot] = true;
}

void Problem::forbid(SlotId slot) {
  for (const OptionId option : options_of(slot)) options[option].cost = ruled_out;
}

void Solution::add(const Solution& other) {
  cost += other.cost;
  options.insert(options.end(), other.options.begin(), other.options.end());
}

Lists<OptionId> find_users(const ChoiceGraph& graph) {
  std::vector<Lists<OptionId>::Entry> uses;
  uses.reserve(graph.operands.size());
  for (OptionId option = 0; option < graph.options.size(); ++option)
    for (const SlotId operand : graph.operands_of(option)) uses.push_back({operand, option});
  return {graph.slots.size(), uses};
}

std::vector<Problem> split(Problem problem) {
  llvm::IntEqClasses part_of(problem.slots.size());
  llvm::DenseMap<std::uint32_t, SlotId> first_claimers;
  for (OptionId option = 0; option < problem.options.size(); ++option) {
    const auto& [origin, owner, claim] = problem.details[option];
    for (const SlotId operand : problem.operands_of(option)) part_of.join(owner, operand);
    if (claim) part_of.join(owner, first_claimers.try_emplace(claim.resource, owner).first->second);
  }
  part_of.compress();
  std::vector<Problem> parts(part_of.getNumClasses());
  if (parts.size() == 1) {
    parts[0] = std::move(problem);
    return parts;
  }

  std::vector<SlotId> counts(parts.size()), renumbered, needs;
  for (SlotId slot = 0; slot < problem.slots.size(); ++slot) renumbered.push_back(counts[part_of[slot]]++);
  for (SlotId slot = 0; slot < problem.slots.size(); ++slot) {
    Problem& part = parts[part_of[slot]];
    part.add_slot(problem.is_goal[slot]);
    for (const OptionId option : problem.options_of(slot)) {
      needs.clear();
      for (const SlotId operand : problem.operands_of(option)) needs.push_back(renumbered[operand]);
      const Problem::Detail& detail = problem.details[option];
      part.add_option(problem.options[option].cost, needs, detail.origin, detail.claim);
    }
  }
  std::ranges::sort(parts, {}, [](const Problem& part) { return std::pair(part.size(), part.details[0].origin); });
  return parts;
}

} // namespace egc::exact
