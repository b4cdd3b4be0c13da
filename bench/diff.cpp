#include "bench/diff.h"

#include "bench/output/table.h"
#include "bench/summary.h"
#include "core/error.h"
#include "isel/explain/text.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

namespace egc::bench {

namespace {

using Key = std::tuple<std::string_view, std::string_view, std::string_view>;

Key key_of(const Unit& unit, const Function& function) {
  return {unit.sha256, unit.target, function.name};
}

/// Empty if it has not.
std::string how_it_regressed(const Result& now, const Result& before, std::span<const Figure> figures,
                             double tolerance) {
  if (!before.is_compiled()) return "";
  if (!now.is_compiled()) return fmt::format("compiled, now {}", status_names[unsigned(now.status)]);
  const auto rank = [](const Result& result) { return std::ranges::find(verdict_names, result.verdict); };
  if (!now.verdict.empty() && rank(now) > rank(before)) return fmt::format("{}, now {}", before.verdict, now.verdict);
  for (const Figure figure : figures) {
    if (before[figure] && !now[figure]) return fmt::format("{} is no longer measured", kind_of(figure).key);
    const std::optional<Contest> both = contest(now, before, figure);
    if (both && both->outcome == Contest::Loss && std::abs(both->own - both->baseline) > tolerance * both->baseline)
      return fmt::format("{} {}, now {}{}", kind_of(figure).key, number_text(both->baseline), number_text(*now[figure]),
                         both->own == now[figure] ? "" : " with a loop");
  }
  return "";
}

} // namespace

Diff diff(const Report& older, const Report& newer, std::span<const Figure> figures, double tolerance) {
  std::map<Key, std::pair<const Unit*, const Result*>> earlier;
  for (const Unit& unit : older.units)
    for (const Function& function : unit.functions) earlier[key_of(unit, function)] = {&unit, &function.results[0]};

  Diff result{{newer.date, newer.host, newer.command, {newer.compilers[0], older.compilers[0]}}};
  result.report.compilers[1].name += " of " + older.date;
  std::set<Key> shared;
  for (const Unit& unit : newer.units) {
    Unit& both = result.report.units.emplace_back(unit.file, unit.sha256, unit.target, unit.flags, unit.error);
    for (const Function& function : unit.functions) {
      const auto found = earlier.find(key_of(unit, function));
      result.only_newer += found == earlier.end();
      if (found == earlier.end()) continue;
      const auto [old_unit, before] = found->second;
      shared.insert(found->first);
      both.seconds = {unit.seconds[0], old_unit->seconds[0]};
      both.functions.push_back({function.name, function.ir, {function.results[0], *before}});
      if (const std::string how = how_it_regressed(function.results[0], *before, figures, tolerance); !how.empty())
        result.regressions.push_back(
            one_line(fmt::format("{}: {} for {}: {}", unit.file, function.name, unit.target, how)));
    }
  }
  if (shared.empty()) throw Error("the reports share no function: their files' contents or their targets differ");
  result.only_older = earlier.size() - shared.size();
  return result;
}

} // namespace egc::bench
