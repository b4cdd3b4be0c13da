#pragma once

#include "verify/prove/claim.h"

#include <z3++.h>

namespace egc::prove {

struct ParametricResult {
  bool is_proved = false;
  std::vector<std::int64_t> suspect; // If not, values of the variables at which the claim may be wrong.
};

/// Tries to prove a claim, its types included, for all values of its variables at once.
ParametricResult prove_parametric(z3::context& context, const Claim& claim, unsigned budget);

} // namespace egc::prove
