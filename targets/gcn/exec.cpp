// An If saves the exec mask and narrows it. Its Else flips it within the saved one, and the join restores it.
// A loop saves it once ahead, narrows it on every turn, and restores it afterwards.

#include "isel/liveness.h"
#include "isel/splice.h"
#include "targets/gcn/finish.h"

#include <llvm/ADT/STLExtras.h>

namespace egc::gcn {

namespace {

/// Where more masks are open, an If's is saved by an instruction of its own, since an Exit's result cannot be parked.
constexpr unsigned most_open_masks = 64;

} // namespace

void keep_exec_masks(MachineFunction& code, const Isa& isa) {
  if (std::ranges::none_of(code.blocks, [](const MachineBlock& block) { return block.exit >= BlockExit::If; })) return;
  const MachineOperand exec_mask = fixed_at(isa.sgpr, exec, 2), condition_code = fixed_at(isa.scc, 0, 1);
  const auto new_mask = [&] {
    return MachineOperand{.kind = MachineOperand::Registers,
                          .location = isa.sgpr,
                          .alignment = 2,
                          .words = {code.add_word(isa.sgpr), code.add_word(isa.sgpr)}};
  };
  const Lists<Incoming> incoming = incoming_edges(code);
  std::vector<std::optional<MachineOperand>> saved_at_end(code.blocks.size()), restored_at_start(code.blocks.size());
  for (const MachineBlock& block : code.blocks)
    if (block.exit == BlockExit::Repeat)
      restored_at_start[block.edges[1].target] = saved_at_end[incoming[block.edges[0].target][0].block] = new_mask();

  Splice splice(code);
  unsigned open_masks = 0;
  for (const auto [id, instructions] : llvm::enumerate(code_by_block(code))) {
    const MachineBlock& block = code.blocks[id];
    MachineInstruction& exit = instructions.back();
    if (restored_at_start[id] && block.exit != BlockExit::Else) {
      splice.insert_after(instructions.front(), copy(isa.s_mov_b64, exec_mask, *restored_at_start[id]));
      --open_masks;
    }
    if (block.exit == BlockExit::If) {
      auto& restored = restored_at_start[block.edges[1].target] = exit.results.emplace_back(new_mask());
      if (open_masks >= most_open_masks) restored = saved_at_end[id] = new_mask();
    }
    if (saved_at_end[id]) splice.insert_before(exit, copy(isa.s_mov_b64, *saved_at_end[id], exec_mask));
    open_masks += saved_at_end[id] || block.exit == BlockExit::If;
    if (block.exit == BlockExit::Else)
      restored_at_start[block.edges[1].target] = exit.inputs.emplace_back(restored_at_start[id].value());
    if (block.exit >= BlockExit::If) exit.results.push_back(condition_code);
  }
  splice.apply();
}

void expand_exit(const MachineBlock& block, const MachineInstruction& exit, const Isa& isa, Listing& listing) {
  if (block.edges.empty()) return listing.push_back(Statement(Control::End));
  const MachineOperand exec_mask = in_registers(isa.mask, exec, 2);
  const auto change_exec = [&](FormId form) {
    listing.emplace_back(MachineInstruction{
        .form = form, .inputs = {exec_mask, exit.inputs[0]}, .results = {exec_mask, exit.results[0]}});
  };
  const auto branch = [&](Control control, unsigned edge) {
    listing.emplace_back(control, block.edges[edge].target);
    listing.emplace_back(Control::Jump, block.edges[1 - edge].target);
  };
  switch (block.exit) {
  case BlockExit::Branch: return branch(Control::IfScc1, 0);
  case BlockExit::If:
    listing.emplace_back(MachineInstruction{.form = isa.narrow_exec,
                                            .inputs = {exit.inputs[0], exec_mask},
                                            .results = {exit.results[0], exec_mask, exit.results[1]}});
    return branch(Control::IfExecZero, 1);
  case BlockExit::Else: change_exec(isa.mask_xor); return branch(Control::IfExecZero, 1);
  case BlockExit::Repeat: change_exec(isa.mask_and); return branch(Control::IfExecNonZero, 0);
  default: listing.emplace_back(Control::Jump, block.edges[0].target);
  }
}

} // namespace egc::gcn
