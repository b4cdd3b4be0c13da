#pragma once

// Before scheduling: what the rules make as a value of its own, but is only a part of its user's encoding.

#include "targets/x86/registers.h"

namespace egc::x86 {

/// Merges the instructions that make a value in `address` or `lane` into its users. The Exit of each branch comes to
/// read the flags itself, with the condition code as its annotation.
void fold_operands(MachineFunction& code, const Library& library, const Locations& locations);

/// Then lets each access to a thread's variable name the segment in place of the thread's block.
void use_thread_segment(MachineFunction& code, const Library& library, const Locations& locations);

} // namespace egc::x86
