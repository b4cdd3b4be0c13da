#include "isel/schedule/goals.h"

#include <llvm/ADT/STLExtras.h>

namespace egc {

std::vector<InstructionId> effects_after_consumers(const MachineFunction& function, const Dependences& dependences,
                                                   std::span<const InstructionId> order) {
  const auto& code = function.instructions;
  const auto is_pure = [&](InstructionId id) {
    return code[id].writes_state == no_state && code[id].role == MachineInstruction::Real;
  };
  // An instruction's era is the number of effects that must precede it.
  std::vector<unsigned> era(code.size());
  std::vector<bool> has_loaded(code.size()); // In its own era.
  std::vector<InstructionId> effects;
  for (const InstructionId id : order) {
    if (code[id].writes_state != no_state) {
      effects.push_back(id);
      era[id] = effects.size();
      continue;
    }
    for (const InstructionId earlier : dependences.predecessors(id)) era[id] = std::max(era[id], era[earlier]);
    has_loaded[id] = llvm::any_of(dependences.predecessors(id), [&](InstructionId earlier) {
      return era[earlier] == era[id] && (has_loaded[earlier] || earlier == dependences.writer(code[id].reads_state));
    });
  }

  std::vector<std::vector<InstructionId>> consumers(effects.size() + 1);
  for (const InstructionId id : order) {
    const auto goes_on = [&](InstructionId later) { return is_pure(later) && era[later] == era[id]; };
    if (is_pure(id) && has_loaded[id] && llvm::none_of(dependences.successors(id), goes_on))
      consumers[era[id]].push_back(id);
  }
  std::vector<InstructionId> goals;
  for (const InstructionId effect : effects) {
    llvm::append_range(goals, consumers[era[effect] - 1]);
    goals.push_back(effect);
  }
  return goals;
}

std::vector<InstructionId> shared_values_by_height(const MachineFunction& function, const Dependences& dependences,
                                                   std::span<const InstructionId> order) {
  std::vector<unsigned> height(order.size()), uses(function.words.size());
  std::vector<InstructionId> goals;
  for (const InstructionId id : llvm::reverse(order)) {
    for (const InstructionId later : dependences.successors(id)) height[id] = std::max(height[id], height[later] + 1);
    const MachineInstruction& instruction = function.instructions[id];
    bool is_shared = false;
    for_each_word(instruction.results, [&](Word word) { is_shared |= uses[word] > 1; });
    for_each_word(instruction.inputs, [&](Word word) { ++uses[word]; });
    if ((is_shared && instruction.reads_state == no_state && !is_constant(instruction)) ||
        instruction.writes_state != no_state)
      goals.push_back(id);
  }
  std::ranges::sort(goals, {}, [&](InstructionId id) { return std::pair(~height[id], id); });
  return goals;
}

std::vector<InstructionId> relief_first(const MachineFunction& function, const Dependences& dependences,
                                        std::span<const InstructionId> order) {
  const auto& code = function.instructions;
  std::vector<unsigned> uses(function.words.size());
  for (const MachineInstruction& instruction : code)
    for_each_word(instruction.inputs, [&](Word word) { ++uses[word]; });
  std::vector<bool> is_listed(code.size());
  const auto relieves = [&](InstructionId id) {
    if (code[id].role != MachineInstruction::Real || code[id].writes_state != no_state) return false;
    int growth = 0;
    for_each_word(code[id].results, [&](Word word) { growth += uses[word] > 0; });
    for_each_word(code[id].inputs, [&](Word word) { growth -= uses[word] == 1; });
    return growth < 0 &&
           llvm::all_of(dependences.predecessors(id), [&](InstructionId earlier) { return is_listed[earlier]; });
  };
  std::vector<InstructionId> goals;
  for (const InstructionId next : order)
    for (llvm::SmallVector<InstructionId> work{next}; !work.empty();) {
      const InstructionId id = work.pop_back_val();
      if (is_listed[id] || (id != next && !relieves(id))) continue;
      is_listed[id] = true;
      // A constant is reached from its user.
      if (!is_constant(code[id])) goals.push_back(id);
      for_each_word(code[id].inputs, [&](Word word) { --uses[word]; });
      llvm::append_range(work, dependences.successors(id));
    }
  return goals;
}

} // namespace egc
