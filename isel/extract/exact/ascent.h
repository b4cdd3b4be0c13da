#pragma once

#include "isel/extract/exact/problem.h"

namespace egc::exact {

/// Any cover costs at least `least` plus the slack of its options.
struct Bound {
  double least = 0;
  std::vector<double> slack;
  std::vector<double> heights; // By slot: the least that the dearest path from it to a leaf can cost.
};

/// Raises a bound by dual ascent, until it can rise no further, reaches `enough` or has had `last_step`.
Bound ascend(const Problem& problem, double enough, std::int64_t& steps, std::int64_t last_step);

/// Rules out the options that the bound shows to be in no cover cheaper than `limit`, and counts them.
std::size_t rule_out_dear(Problem& problem, const Bound& bound, double limit, std::int64_t& steps);

} // namespace egc::exact
