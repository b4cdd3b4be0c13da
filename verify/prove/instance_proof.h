#pragma once

#include "verify/prove/evidence.h"

#include <z3++.h>

namespace egc::prove {

/// Proves a claim at concrete types, or gives a counterexample.
Verdict prove_instance(z3::context& context, const Claim& claim, const Instance& instance, unsigned budget);

/// A counterexample from a few seeded runs, for an instance that may be too hard for the solver.
std::optional<Verdict> refute_by_running(z3::context& context, const Claim& claim, const Instance& instance,
                                         unsigned budget);

/// Whether some input passes the guards, in some denormal mode.
z3::check_result check_guards(z3::context& context, const Claim& claim, const Instance& instance, unsigned budget);
inline bool can_apply(z3::context& context, const Claim& claim, const Instance& instance, unsigned budget) {
  return check_guards(context, claim, instance, budget) == z3::sat;
}

/// A value for each term with which the guards hold in the instance's own mode, or none if none is found.
std::vector<llvm::APInt> passing_values(z3::context& context, const Claim& claim, const Instance& instance,
                                        unsigned budget);

} // namespace egc::prove
