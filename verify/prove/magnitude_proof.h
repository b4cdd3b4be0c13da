#pragma once

#include "core/operator.h"
#include "verify/prove/verdict.h"

namespace egc::prove {

/// Proves core/magnitude.h for one of its primitives, at every size where it is used.
Verdict prove_magnitude(Primitive code, unsigned budget);

} // namespace egc::prove
