#pragma once

#include "isel/allocate/registers.h"

namespace egc {

/// Instructions that take the registers from what they hold to what the present group reads, as if all at once.
/// Returns false if a cycle of moves finds no spare register.
bool append_moves(Registers& registers, const Lifetimes& lives, const RegisterFiles& files, Time now,
                  std::vector<MachineInstruction>& out);

} // namespace egc
