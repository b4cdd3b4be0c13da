#pragma once

#include "isel/machine.h"

namespace egc {

/// Sets `reg` in every register operand of a scheduled function, adding moves and recomputing constants as needed.
/// It may swap the first two inputs of a commutative instruction, change blocks' parameters, and put a block of moves
/// on an edge of a Branch or on a Repeat's back edge. Throws if the registers do not suffice.
void allocate(MachineFunction& function, const Library& library, const RegisterFiles& files);

/// Follows the words through the registers, and throws unless each operand holds its words and keeps its constraints.
void check_allocation(const MachineFunction& function, const Library& library, const RegisterFiles& files);

} // namespace egc
