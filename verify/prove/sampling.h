#pragma once

// What running an instance on many inputs can settle with no solver.

#include "verify/prove/evidence.h"

#include <optional>

namespace egc::prove {

/// Nothing if it has too many inputs, memory, bits that the proof may choose, or an estimate, which errs either way.
std::optional<Verdict> run_every_input(const Claim& claim, const Instance& instance);

/// A value for each term with which the guards hold, or none. A solver is slow to satisfy a guard that multiplies.
std::vector<llvm::APInt> guess_passing_values(const Claim& claim, const Instance& instance);

/// Tests an assumed claim on seeded inputs, with estimates at each end of their bounds and at both.
Verdict test_instance(const Claim& claim, const Instance& instance);

} // namespace egc::prove
