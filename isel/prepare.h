#pragma once

#include "isel/flow.h"
#include "isel/target.h"

namespace egc {

/// Gives a function the control flow that the target can take, with its blocks in the order of MachineFunction's.
/// Unless it `improves`, it does only what the target needs.
Flow prepare(ir::Function& function, const Target& target, bool improves = true);

/// A branch's condition that saturation has shown to be constant.
struct Decision {
  ir::ValueId condition;
  bool holds;
};
/// Drops the edges of a prepared function that are never taken.
Flow decide_branches(ir::Function& function, const Target& target, std::span<const Decision> decisions);

} // namespace egc
