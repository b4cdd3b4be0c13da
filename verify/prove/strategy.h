#pragma once

#include "verify/prove/claim.h"
#include "verify/prove/verdict.h"

namespace egc::prove {

/// Proves a claim by whichever means suit it. The verdict depends only on the claim and the budget.
Verdict prove_claim(const Claim& claim, unsigned budget);

} // namespace egc::prove
