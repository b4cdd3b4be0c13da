#include "bench/summary.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

namespace egc::bench {

namespace {

/// Times that are this close are a tie.
constexpr double timing_noise = 0.03;

std::optional<Tally> tally(const std::vector<Pair>& pairs, Figure figure) {
  Tally result;
  double logarithms = 0;
  unsigned ratios = 0;
  for (const Pair& pair : pairs) {
    const std::optional<Contest> both = contest(*pair.own, *pair.baseline, figure);
    if (!both) continue;
    ++(both->outcome == Contest::Win ? result.wins : both->outcome == Contest::Tie ? result.ties : result.losses);
    result.own_mean += both->own;
    result.baseline_mean += both->baseline;
    logarithms += std::log(both->ratio.value_or(1));
    ratios += both->ratio.has_value();
  }
  if (result.size() == 0) return std::nullopt;
  result.own_mean /= result.size();
  result.baseline_mean /= result.size();
  if (ratios > 0) result.geometric_mean = std::exp(logarithms / ratios);
  return result;
}

Summary summarize(const Report& report, const std::string& target, unsigned baseline) {
  Summary summary{target, baseline};
  double own_seconds = 0, baseline_seconds = 0;
  for (const Unit& unit : report.units) {
    if (unit.target != target || unit.functions.empty()) continue;
    for (const Function& function : unit.functions)
      summary.pairs.push_back({&unit, &function, &function.results[0], &function.results[baseline]});
    if (!unit.seconds[0] || !unit.seconds[baseline]) continue;
    own_seconds += *unit.seconds[0];
    baseline_seconds += *unit.seconds[baseline];
  }
  if (baseline_seconds > 0) summary.time_ratio = own_seconds / baseline_seconds;
  for (const FigureKind& kind : figure_kinds)
    if (const std::optional<Tally> found = tally(summary.pairs, kind.figure)) summary.tallies[kind.figure] = *found;
  return summary;
}

} // namespace

std::optional<Contest> contest(const Result& own, const Result& baseline, Figure figure) {
  if (!own[figure] || !baseline[figure]) return std::nullopt;
  const FigureKind& kind = kind_of(figure);
  const double theirs = *baseline[figure];
  double ours = *own[figure];
  // A loop in place of straight code is shorter on the page only.
  if (kind.nature == FigureKind::Static && own.has_loop && !baseline.has_loop)
    ours = std::max(ours, theirs + (figure == Figure::Instructions));
  const bool is_tie = std::abs(ours - theirs) <= (kind.nature == FigureKind::Timed ? timing_noise * theirs : 0);
  const bool is_better = (ours > theirs) == kind.higher_is_better;
  Contest result{ours, theirs, is_tie ? Contest::Tie : is_better ? Contest::Win : Contest::Loss};
  if (ours > 0 && theirs > 0) result.ratio = ours / theirs;
  return result;
}

std::vector<std::pair<Pair, Contest>> Summary::ranked(Figure figure) const {
  std::vector<std::pair<Pair, Contest>> rows;
  for (const Pair& pair : pairs)
    if (const std::optional<Contest> both = contest(*pair.own, *pair.baseline, figure)) rows.emplace_back(pair, *both);
  std::ranges::sort(rows, {}, [&](const std::pair<Pair, Contest>& row) {
    const auto& [pair, both] = row;
    const double excess = both.own == both.baseline ? 0 : (both.own - both.baseline) / (both.own + both.baseline);
    return std::tuple(kind_of(figure).higher_is_better ? excess : -excess, pair.unit, pair.function);
  });
  return rows;
}

std::optional<double> Summary::geometric_mean(Figure figure) const {
  return tallies.contains(figure) ? tallies.at(figure).geometric_mean : std::nullopt;
}

unsigned Summary::count(const Result* Pair::* side, std::string_view verdict) const {
  return std::ranges::count_if(pairs, [&](const Pair& pair) { return (pair.*side)->verdict == verdict; });
}

std::vector<Summary> summarize(const Report& report) {
  std::vector<Summary> summaries;
  std::set<std::string> seen;
  for (const Unit& unit : report.units)
    if (!unit.functions.empty() && seen.insert(unit.target).second)
      for (unsigned baseline = 1; baseline < report.compilers.size(); ++baseline)
        summaries.push_back(summarize(report, unit.target, baseline));
  return summaries;
}

std::vector<std::string> faults_in(const Report& report) {
  std::vector<std::string> faults;
  std::map<std::string, bool> was_read;
  std::set<unsigned> compared;
  for (const Unit& unit : report.units) {
    was_read[unit.file] |= unit.error.empty();
    for (const Function& function : unit.functions) {
      if (function.results[0].verdict == "refuted")
        faults.push_back(fmt::format("{}: the code of '{}' for {} is refuted", unit.file, function.name, unit.target));
      for (unsigned i = 1; i < function.results.size(); ++i)
        if (function.results[0].is_compiled() && function.results[i].is_compiled()) compared.insert(i);
    }
  }
  if (const auto unread = std::ranges::count_if(was_read, [](const auto& file) { return !file.second; }))
    faults.push_back(fmt::format("{} of {} files could not be compared", unread, was_read.size()));
  for (unsigned i = 1; i < report.compilers.size(); ++i)
    if (!compared.contains(i))
      faults.push_back(fmt::format("no function was compiled by both {} and {}", report.compilers[0].name,
                                   report.compilers[i].name));
  return faults;
}

} // namespace egc::bench
