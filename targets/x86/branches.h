#pragma once

#include "targets/x86/registers.h"

namespace egc::x86 {

/// Makes the Exit of each branch read the flags itself, with the condition code as its annotation.
void fold_tests(MachineFunction& code, const Locations& locations);

/// How an allocated block is written.
struct Ending {
  bool is_written = false, has_label = false, is_loop_header = false;
  std::optional<std::pair<unsigned, BlockId>> branch; // With its condition code.
  std::optional<BlockId> jump;
  bool returns = false;
};

/// Leaves out blocks that only jump, and falls through where it can. With `copies_return`, a jump to a block that only
/// returns does so itself.
std::vector<Ending> plan_endings(const MachineFunction& code, bool copies_return);

} // namespace egc::x86
