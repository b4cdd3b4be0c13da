#pragma once

// Calls are the instructions with the tag `call`. Their arguments and results are operands in fixed registers.

#include "targets/x86/registers.h"

namespace egc::x86 {

/// Before scheduling: gives each call a result in the flags.
void clobber_flags_at_calls(MachineFunction& code, const Library& library, const Locations& locations);

/// Before allocation: gives each call a result with no word in every other register that its callee may change.
void clobber_registers_at_calls(MachineFunction& code, const Library& library, const Locations& locations);

/// The calls of an allocated function.
struct Calls {
  Calls(const MachineFunction& code, const Library& library, bool may_jump);

  /// The one that only the function's return follows, if it may be a jump.
  const MachineInstruction* tail = nullptr;
  bool any_returns = false;
};

} // namespace egc::x86
