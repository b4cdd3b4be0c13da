#pragma once

#include "bench/report.h"

namespace egc::bench {

/// One figure of one function, as egc and a baseline have it.
struct Contest {
  enum Outcome : std::int8_t { Loss = -1, Tie, Win };
  double own, baseline;
  Outcome outcome;
  std::optional<double> ratio; // Unless one is 0.
};

/// Nothing, unless both have the figure.
std::optional<Contest> contest(const Result& own, const Result& baseline, Figure figure);

/// A function that egc and a baseline were both given. It points into a report.
struct Pair {
  const Unit* unit;
  const Function* function;
  const Result *own, *baseline;
};

/// One figure over the functions that have it on both sides.
struct Tally {
  std::optional<double> geometric_mean; // Of the ratios.
  double own_mean = 0, baseline_mean = 0;
  unsigned wins = 0, ties = 0, losses = 0;

  unsigned size() const { return wins + ties + losses; }
};

/// egc beside one baseline on one target.
struct Summary {
  std::string target;
  unsigned baseline; // An index into the report's compilers.
  std::vector<Pair> pairs;
  std::map<Figure, Tally> tallies;
  std::optional<double> time_ratio; // Of the processor time, over the files that both compiled whole.

  /// The pairs that have the figure, from egc's worst loss to its best win.
  std::vector<std::pair<Pair, Contest>> ranked(Figure figure) const;
  std::optional<double> geometric_mean(Figure figure) const;
  /// Of the pairs whose result on one side has that verdict.
  unsigned count(const Result* Pair::* side, std::string_view verdict) const;
};

/// By target, in the order of their first units, and then by baseline.
std::vector<Summary> summarize(const Report& report);

/// Why `egc compare` should fail: wrong code from egc, or a file or a baseline of which nothing was compared.
std::vector<std::string> faults_in(const Report& report);

} // namespace egc::bench
