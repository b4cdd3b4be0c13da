#pragma once

#include "verify/prove/instances.h"
#include "verify/prove/verdict.h"

namespace egc::prove {

/// Tests an assumed claim on seeded inputs, with estimates at each end of their bounds and at both.
Verdict test_instance(const Claim& claim, const Instance& instance);

} // namespace egc::prove
