#include "targets/x86/branches.h"

#include "isel/liveness.h"

namespace egc::x86 {

namespace {

bool overlap(std::span<const MachineOperand> some, std::span<const MachineOperand> others) {
  for (const MachineOperand& a : some)
    for (const MachineOperand& b : others)
      if (a.kind == MachineOperand::Registers && is_in(b, a.location) && a.reg < b.reg + int(b.words.size()) &&
          b.reg < a.reg + int(a.words.size()))
        return true;
  return false;
}

} // namespace

void join_tests_to_jumps(MachineFunction& code, const Locations& locations) {
  const auto can_pass = [&](const MachineInstruction& test, const MachineInstruction& later) {
    return later.role != MachineInstruction::Call && !any_in(later.inputs, locations.eflags) &&
           (later.writes_state == no_state || test.reads_state == no_state) && !overlap(later.results, test.inputs) &&
           !overlap(later.results, test.results) && !overlap(later.inputs, test.results);
  };
  for (const auto block : code_by_block(code)) {
    if (!any_in(block.back().inputs, locations.eflags)) continue;
    const auto exit = block.end() - 1;
    auto test = exit;
    while (test != block.begin() && !any_in(test->results, locations.eflags)) --test;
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
