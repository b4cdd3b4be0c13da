#pragma once

#include "isel/schedule/dependences.h"

namespace egc {

class Target;

bool has_slow_load(const MachineFunction& code, const Target& target);

/// Changes a block's order so that slow loads start together, and work that does not need them precedes the wait for
/// them. It raises no entry of `profile`, the words live at each place in the order, past the `budget`, and moves
/// nothing into or out of a flag's live range.
void hide_latency(LoneBlock& block, const Dependences& dependences, const Target& target, const Pressure& budget,
                  std::span<Pressure> profile);

} // namespace egc
