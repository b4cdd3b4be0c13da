#pragma once

#include "isel/extract/exact/problem.h"

#include <optional>

namespace egc::exact {

/// Shrinks a problem in ways that keep one of its cheapest covers, and gives what that has settled. Afterwards every
/// slot can be filled, and no option is ruled out. Nothing if there is no cover.
std::optional<Solution> reduce(Problem& problem, std::int64_t& steps);

} // namespace egc::exact
