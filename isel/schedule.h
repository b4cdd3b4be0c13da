#pragma once

#include "isel/machine.h"

namespace egc {

class Target;

/// Orders each block's instructions, which arrive with definitions before uses but in no order of memory states.
/// Keeps live ranges of flags apart, by computing them again where it must, and starts slow instructions early.
void schedule(MachineFunction& function, const Target& target);

} // namespace egc
