#include "targets/x86/branches.h"

#include "isel/liveness.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>

namespace egc::x86 {

namespace {

bool overlap(const std::vector<MachineOperand>& some, const std::vector<MachineOperand>& others) {
  for (const MachineOperand& a : some)
    for (const MachineOperand& b : others)
      if (a.kind == MachineOperand::Registers && b.kind == a.kind && a.location == b.location &&
          a.reg < b.reg + int(b.words.size()) && b.reg < a.reg + int(a.words.size()))
        return true;
  return false;
}

} // namespace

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

void join_tests_to_jumps(MachineFunction& code, const Locations& locations) {
  const auto are_flags = [&](const MachineOperand& operand) {
    return operand.kind == MachineOperand::Registers && operand.location == locations.eflags;
  };
  const auto can_pass = [&](const MachineInstruction& test, const MachineInstruction& later) {
    return later.role != MachineInstruction::Call && llvm::none_of(later.inputs, are_flags) &&
           (later.writes_state == no_state || test.reads_state == no_state) && !overlap(later.results, test.inputs) &&
           !overlap(later.results, test.results) && !overlap(later.inputs, test.results);
  };
  for (const auto block : code_by_block(code)) {
    if (llvm::none_of(block.back().inputs, are_flags)) continue;
    const auto exit = block.end() - 1;
    auto test = exit;
    while (test != block.begin() && llvm::none_of(test->results, are_flags)) --test;
    if (test->role == MachineInstruction::Real && test->writes_state == no_state &&
        std::all_of(test + 1, exit, [&](const MachineInstruction& later) { return can_pass(*test, later); }))
      std::rotate(test, test + 1, exit);
  }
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
