#pragma once

#include "targets/x86/registers.h"

namespace egc::x86 {

/// The parameters of a Move that copies only the low half of a general register.
constexpr Parameters narrow_move{32};

/// Before allocation: asks for the registers that would let `shorten` do its work.
void prefer_updates(MachineFunction& code, const Library& library, const Locations& locations);
/// Uses the cheaper encodings that depend on the registers given, and on whether the flags are live.
void shorten(MachineFunction& code, const Library& library, const Locations& locations);

/// Marks the operands that could have absorbed a load, so that they may be read from a spill slot.
void allow_spilled_operands(MachineFunction& code, const Library& library, const Locations& locations);

} // namespace egc::x86
