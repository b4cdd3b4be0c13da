#include "targets/x86/branches.h"

#include <llvm/ADT/DenseMap.h>

namespace egc::x86 {

void fold_tests(MachineFunction& code, const Locations& locations) {
  const auto is_test = [&](const MachineInstruction& instruction) {
    return instruction.role == MachineInstruction::Real && instruction.results[0].kind == MachineOperand::Registers &&
           instruction.results[0].location == locations.implied;
  };
  llvm::DenseMap<Word, const MachineInstruction*> tests;
  for (MachineInstruction& instruction : code.instructions) {
    if (is_test(instruction)) tests[instruction.results[0].words[0]] = &instruction;
    if (instruction.role != MachineInstruction::Exit || instruction.inputs.empty() ||
        instruction.inputs[0].location != locations.implied)
      continue;
    const MachineInstruction& test = *tests.at(instruction.inputs[0].words[0]);
    instruction.annotation = test.inputs[0].value.getZExtValue();
    instruction.inputs[0] = test.inputs[1];
  }
  if (!tests.empty()) std::erase_if(code.instructions, is_test);
}

Ending plan_ending(const MachineBlock& block, const MachineInstruction& exit, BlockId next) {
  Ending ending;
  if (block.exit == BlockExit::Jump) ending.jump = block.edges[0].target;
  if (block.exit == BlockExit::Branch) {
    const auto& edges = block.edges;
    const bool inverts =
        edges[0].target == next || (edges[1].target != next && edges[1].probability > edges[0].probability);
    ending = {{{exit.annotation ^ unsigned(inverts), edges[inverts].target}}, edges[!inverts].target};
  }
  if (ending.jump == next) ending.jump.reset();
  return ending;
}

} // namespace egc::x86
