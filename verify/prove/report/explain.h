#pragma once

#include "verify/prove/claim.h"
#include "verify/prove/report/failure.h"
#include "verify/prove/verdict.h"

namespace egc::prove {

/// Shows a failed verdict as it stands, with every value of its counterexample. `rule` is the claim's, if it has one.
Failure describe_failure(const Library& library, const Rule* rule, const Claim& claim, const Verdict& verdict);

/// The same for the smallest counterexample that can be found, with notes on what does hold.
Failure explain_failure(const Library& library, const Rule* rule, const Claim& claim, Verdict verdict, unsigned budget);

} // namespace egc::prove
