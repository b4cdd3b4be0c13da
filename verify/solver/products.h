#pragma once

#include "verify/solver/solver.h"

#include <optional>

namespace egc::solver {

/// A weaker formula with no product of two unknowns, if it has any. A SAT solver cannot see that two wide multipliers
/// agree, but most rules only rely on equal factors giving equal products.
std::optional<Formula> with_opaque_products(const z3::expr& formula);

} // namespace egc::solver
