#pragma once

#include "isel/flow.h"
#include "isel/target.h"

namespace egc {

/// Gives a function the control flow that the target can take, with its blocks in the order of MachineFunction's.
Flow prepare(ir::Function& function, const Target& target);

} // namespace egc
