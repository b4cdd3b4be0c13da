#pragma once

#include "verify/prove/evidence.h"

namespace egc::prove {

/// The same fault at the same types, with inputs that are 0, 1, -1 or have few bits set, where a short search finds
/// such. Its values are whole, and not those of one of several like parts.
Verdict shrink_inputs(const Claim& claim, Verdict refutation, unsigned budget);

} // namespace egc::prove
