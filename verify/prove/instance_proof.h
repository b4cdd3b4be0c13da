#pragma once

#include "verify/prove/evidence.h"

#include <z3++.h>

namespace egc::prove {

/// Proves a claim at concrete types, or gives a counterexample.
Verdict prove_instance(z3::context& context, const Claim& claim, const Instance& instance, unsigned budget);

/// Whether some input passes the guards.
bool can_apply(z3::context& context, const Claim& claim, const Instance& instance, unsigned budget);

} // namespace egc::prove
