#pragma once

#include "isel/machine.h"

namespace egc {

/// A block with its own code, while blocks are moved about.
struct Draft : MachineBlock {
  std::vector<MachineInstruction> code; // Only what has text.
  MachineInstruction last{.role = MachineInstruction::Exit};
};
using Drafts = std::vector<Draft>;

/// Leaves the function only its first Entry, until it is put together again.
Drafts take_apart(MachineFunction& code);
void put_together(Drafts& blocks, MachineFunction& code);

/// The blocks and edges alone, for the analyses of the IR.
ir::Function outline(const Drafts& blocks);
/// Keeps only the given blocks, in that order.
void renumber(Drafts& blocks, std::span<const BlockId> order);

/// Gives blocks that end alike, and go on to the same place, one new block for that end.
void share_tails(Drafts& blocks, const ir::Function& function);
/// The blocks must be in reverse post-order. Rotating a loop costs a jump into it.
std::vector<BlockId> choose_order(const Drafts& blocks, bool rotates_loops);

} // namespace egc
