#pragma once

#include "core/operator.h"
#include "verify/prove/verdict.h"

#include <vector>

namespace egc::prove {

/// The primitives about whose results the known-bits analysis says anything.
std::vector<Primitive> analysed_primitives();

/// Proves core/transfer.h for a primitive, at every size where it is used.
Verdict prove_transfer(Primitive code, unsigned budget);

} // namespace egc::prove
