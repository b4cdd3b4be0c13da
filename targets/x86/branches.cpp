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

std::vector<Ending> plan_endings(const MachineFunction& code, bool copies_return) {
  const BlockId count = code.blocks.size();
  std::vector<bool> is_empty(count, true);
  std::vector<unsigned> codes;
  for (const MachineInstruction& instruction : code.instructions) {
    if (has_text(instruction))
      is_empty[codes.size()] = false;
    if (instruction.role == MachineInstruction::Exit) codes.push_back(instruction.annotation);
  }

  std::vector<Ending> endings(count);
  std::vector<BlockId> stands_for(count);
  for (BlockId id = count; id-- > 0;) {
    const MachineBlock& block = code.blocks[id];
    const bool only_jumps = id != 0 && is_empty[id] && block.exit == BlockExit::Jump && block.edges[0].target > id;
    stands_for[id] = only_jumps ? stands_for[block.edges[0].target] : id;
    endings[id].is_written = !only_jumps;
  }

  BlockId next = count;
  for (BlockId id = count; id-- > 0;) {
    Ending& ending = endings[id];
    if (!ending.is_written) continue;
    const MachineBlock& block = code.blocks[id];
    if (block.exit == BlockExit::Branch) ending.branch = {codes[id], stands_for[block.edges[0].target]};
    if (!block.edges.empty()) ending.jump = stands_for[block.edges.back().target];
    if (ending.branch && ending.branch->second == next) {
      ending.branch->first ^= 1;
      std::swap(ending.branch->second, *ending.jump);
    }
    if (ending.jump == next) ending.jump.reset();
    const auto only_returns = [&](BlockId to) { return is_empty[to] && code.blocks[to].exit == BlockExit::Return; };
    ending.returns = block.exit == BlockExit::Return || (copies_return && ending.jump && only_returns(*ending.jump));
    if (ending.returns) ending.jump.reset();
    for (const auto target : {ending.jump, ending.branch ? std::optional(ending.branch->second) : std::nullopt}) {
      if (!target) continue;
      endings[*target].has_label = true;
      endings[*target].is_loop_header |= *target <= id;
    }
    next = id;
  }
  return endings;
}

} // namespace egc::x86
