#pragma once

// Sizes as sums of products, which shows that `N * (2 * W)` is `N * W + W * N`.

#include "rules/language/terms.h"

namespace egc::language {

/// The one way to write a size.
Term normalize(Terms& terms, Term size);

struct Solution {
  std::uint32_t hole;
  Term value;
};

/// Solves `difference == 0` if it is linear in its only hole. A division in the answer may be inexact.
std::optional<Solution> solve_linear(Terms& terms, Term difference);

} // namespace egc::language
