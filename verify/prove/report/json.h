#pragma once

#include "verify/prove/prover.h"

namespace egc::prove {

/// One line; docs/proofs.md gives its form.
std::string as_json(std::span<const Outcome> outcomes);

} // namespace egc::prove
