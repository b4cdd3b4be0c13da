#pragma once

#include "bench/report.h"

#include <span>

namespace egc::bench {

struct Diff {
  /// The newer report's egc, with the older one's as its baseline, on the functions that both have. Files are matched
  /// by their contents, so they may have moved.
  Report report;
  std::vector<std::string> regressions;    // A line for each.
  unsigned only_older = 0, only_newer = 0; // Functions.
};

/// A function has regressed if it no longer compiles, has a worse verdict, or has one of the figures worse by more than
/// `tolerance`, a fraction, or no longer has it. Throws if the reports share no function.
Diff diff(const Report& older, const Report& newer, std::span<const Figure> figures, double tolerance);

} // namespace egc::bench
