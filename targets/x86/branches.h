#pragma once

#include "targets/x86/registers.h"

namespace egc::x86 {

/// Moves each comparison past the moves that follow it, since it fuses only with a jump that comes next.
void join_tests_to_jumps(MachineFunction& code, const Locations& locations);

/// The direct jumps that end a block.
struct Ending {
  std::optional<std::pair<unsigned, BlockId>> branch; // With its condition code.
  std::optional<BlockId> jump;
};

/// Falls through to `next` where it can.
Ending plan_ending(const MachineBlock& block, const MachineInstruction& exit, BlockId next);

} // namespace egc::x86
