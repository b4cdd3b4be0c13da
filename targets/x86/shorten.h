#pragma once

#include "targets/x86/registers.h"

namespace egc::x86 {

/// The parameters of a Move that copies only the low half of a general register.
constexpr Parameters narrow_move{32};

/// Before allocation: asks for the registers that would let `shorten` do its work, and marks the operands that may be
/// read from a spill slot.
void advise_allocator(MachineFunction& code, const Library& library, const Locations& locations);
/// Uses the cheaper encodings that depend on the registers given, and on whether the flags are live.
void shorten(MachineFunction& code, const Library& library, const Locations& locations);

} // namespace egc::x86
