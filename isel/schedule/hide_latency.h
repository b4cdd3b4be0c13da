#pragma once

#include "isel/schedule/dependences.h"

namespace egc {

class Target;

/// Reorders `order` so that slow loads start together, and work that does not need them precedes the wait for them.
/// It keeps no more words live than each file has `room` for, and moves nothing into or out of a flag's live range.
void hide_latency(const MachineFunction& function, const Dependences& dependences, const Target& target,
                  const Pressure& room, std::vector<InstructionId>& order);

} // namespace egc
