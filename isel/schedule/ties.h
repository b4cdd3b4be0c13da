#pragma once

#include "isel/schedule/dependences.h"

#include "isel/ties.h"

namespace egc {

/// Swaps commutative operands, and adds the dependences that spare two-address instructions their copies. It takes any
/// valid order. False if it added none.
bool spare_copies(MachineFunction& block, const Library& library, const RegisterFiles& files, Dependences& dependences,
                  std::span<const InstructionId> order, TiePlanner& planner);

} // namespace egc
