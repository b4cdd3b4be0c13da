#include "isel/schedule/ties.h"

#include "isel/allocate/lifetimes.h"
#include "isel/ties.h"

#include <llvm/ADT/STLExtras.h>

namespace egc {

bool spare_copies(MachineFunction& block, const Library& library, const RegisterFiles& files, Dependences& dependences,
                  std::span<const InstructionId> order, TiePlanner& planner) {
  if (order.size() > TiePlanner::max_steps) return false;
  planner.clear();
  llvm::SmallVector<TiePlanner::Id, 64> steps(order.size()), values(block.words.size(), TiePlanner::none);
  const auto for_each_placed = [](const MachineOperand& operand, auto visit) {
    for (const auto [index, word] : llvm::enumerate(operand.words))
      if (word != no_word) visit(word, operand.fixed < 0 ? -1 : operand.fixed + int(index));
  };
  for (const InstructionId id : order) {
    const MachineInstruction& instruction = block.instructions[id];
    const TiePlanner::Id step = steps[id] = planner.add_step();
    for (const InstructionId earlier : dependences.predecessors(id)) planner.follow(step, steps[earlier]);
    for (const MachineOperand& input : instruction.inputs)
      for_each_placed(input, [&](Word word, int reg) { planner.read(step, values[word], reg); });

    const auto value_of = [&](unsigned input) {
      const auto& words = instruction.inputs[input].words;
      return words.size() == 1 && words[0] != no_word ? values[words[0]] : TiePlanner::none;
    };
    auto& tied = planner.steps[step].tied;
    for (const MachineOperand& result : instruction.results) {
      const bool is_tied = result.tied >= 0 && tied[0] == TiePlanner::none && value_of(result.tied) != TiePlanner::none;
      if (is_tied) tied[0] = value_of(result.tied);
      if (is_tied && result.tied < 2 && can_swap_inputs(instruction, library)) tied[1] = value_of(1 - result.tied);
      for_each_placed(result, [&](Word word, int reg) {
        const LocationId file = block.words[word].file;
        const bool is_flag = files[file].kind == RegisterFile::Flags;
        planner.steps[step].writes_flags |= is_flag;
        values[word] = planner.define(id == 0 ? TiePlanner::none : step, file, reg, is_tied, is_flag);
      });
    }
  }
  planner.plan();

  for (const auto [id, step] : llvm::zip(order, planner.steps))
    if (step.swaps) std::swap(block.instructions[id].inputs[0].words, block.instructions[id].inputs[1].words);
  Dependences::Edges edges;
  for (const auto& [earlier, later] : planner.orders) edges.push_back({order[later], order[earlier]});
  if (!edges.empty()) dependences.add(edges);
  return !edges.empty();
}

} // namespace egc
