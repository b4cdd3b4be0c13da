#pragma once

#include "targets/x86/registers.h"

namespace egc::x86 {

/// Uses the cheaper encodings that depend on the registers given, and on whether the flags are live.
void shorten(MachineFunction& code, const Library& library, const Locations& locations);

} // namespace egc::x86
