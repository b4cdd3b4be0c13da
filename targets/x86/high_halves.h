#pragma once

#include "targets/x86/registers.h"

namespace egc::x86 {

/// Drops the clearing of a register's high half where a 32-bit write has done it, or lets it stand for a move.
void drop_high_clears(MachineFunction& code, const Library& library, const Locations& locations);

} // namespace egc::x86
