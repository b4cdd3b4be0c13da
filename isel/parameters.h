#pragma once

#include "isel/machine.h"

namespace egc {

/// Whether the pure instructions that nothing reads are to be dropped too, so that their inputs are not needed.
enum class UnusedCode : std::uint8_t { Stays, Goes };

/// Removes the parameters of blocks that nothing needs but each other, with their arguments.
void remove_unused_parameters(MachineFunction& code, UnusedCode unused);

} // namespace egc
