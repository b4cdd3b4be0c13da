#pragma once

#include "isel/allocate/homes.h"

namespace egc {

/// Drops the moves and constants, in files with homes, that nothing reads.
void remove_dead_moves(MachineFunction& function, const Library& library, const RegisterFiles& files);

/// The walk stores a word wherever it loses its register. This stores it once, at its definition, where that is
/// cheaper, and not at all if it is never loaded. The webs' slots then follow the others without a gap.
/// `first_registers` has the register, if any, in which each parameter starts.
void tidy_spills(MachineFunction& function, const RegisterFiles& files, Homes& homes,
                 std::span<const std::int16_t> first_registers);

} // namespace egc
