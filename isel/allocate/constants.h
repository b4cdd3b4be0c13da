#pragma once

#include "isel/liveness.h"

namespace egc {

/// In files with homes, gives each block that reads a constant its own, or each loop if that computes it less often.
/// One constant for the whole function would want a register wherever it might still be needed.
void localize_constants(MachineFunction& function, const RegisterFiles& files);

} // namespace egc
