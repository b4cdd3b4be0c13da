#pragma once

#include "isel/extract/choices.h"
#include "isel/extract/exact.h"

namespace egc {

/// By option, what keeps a cover legal: one instruction makes the next memory state from each, and a class whose runs
/// could differ is made once, and copied to its other locations.
std::vector<OptionClaim> find_claims(const Choices& choices, const ValueGraph& graph);

} // namespace egc
