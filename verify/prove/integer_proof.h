#pragma once

#include "verify/prove/instances.h"

#include <z3++.h>

namespace egc::prove {

/// Tries to prove the two sides of an instance equal as integers, if it suits them. This cannot refute it.
bool proves_over_integers(z3::context& context, const Claim& claim, const Instance& instance, unsigned budget);

} // namespace egc::prove
