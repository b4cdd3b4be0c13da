#pragma once

#include "verify/prove/evidence.h"

#include <optional>

namespace egc::prove {

/// What a claim that failed comes to at each of its smallest types.
struct Survey {
  std::optional<Verdict> smallest_refutation;
  std::string summary; // Where it holds, as a sentence; empty if there is nothing to choose from.
};

Survey survey_types(const Claim& claim, unsigned budget);

} // namespace egc::prove
