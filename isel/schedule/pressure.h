#pragma once

#include "isel/schedule/dependences.h"

namespace egc {

/// How many words are live after each instruction of an order.
using Profile = llvm::SmallVector<Pressure, 8>;
Profile measure_pressure(const Sketch& code, const Pressure& passing, std::span<const InstructionId> order);

/// Where a block's order needs more than the comfortable registers, tries others and keeps the best. Gives its profile.
Profile lower_pressure(LoneBlock& block, const Dependences& dependences, const RegisterFiles& files);

} // namespace egc
