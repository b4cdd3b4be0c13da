#include "verify/prove/report/survey.h"

#include "rules/static_text.h"
#include "verify/prove/instance_proof.h"
#include "verify/prove/report/stopwatch.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <cmath>
#include <set>

namespace egc::prove {

namespace {

constexpr double max_combinations = 100'000, max_seconds = 0.4;
constexpr std::size_t max_positions = 4096, max_proofs = 128, max_listed = 3;

struct Position {
  std::int64_t size = 0;
  std::vector<std::int64_t> variables;
  bool holds = false;

  auto operator<=>(const Position&) const = default;
};

/// Leaves each variable so few of its first values that all combinations can be tried. Says whether any went.
bool keep_smallest(Claim& claim) {
  if (InstanceCursor(claim).combinations() <= max_combinations) return false;
  const auto most = std::uint64_t(std::pow(max_combinations, 1.0 / double(claim.variables.size())));
  for (Claim::Variable& variable : claim.variables) {
    if (count_values(variable) <= most) continue;
    const std::int64_t last = nth_value(variable, most - 1);
    std::erase_if(variable.values, [&](Interval part) { return part.low > last; });
    variable.values.back().high = last;
  }
  return true;
}

std::vector<Interval> as_intervals(const std::set<std::int64_t>& values) {
  std::vector<Interval> parts;
  for (const std::int64_t value : values) {
    if (parts.empty() || parts.back().high + 1 != value) parts.push_back({value, value});
    parts.back().high = value;
  }
  return parts;
}

/// Names the values of single variables at which it always holds, and then what those leave out.
std::string where_it_holds(const Claim& claim, std::vector<Position> tried) {
  std::vector<std::string> places;
  for (std::size_t i = 0; i < claim.variables.size(); ++i) {
    std::set<std::int64_t> safe;
    for (const Position& position : tried) safe.insert(position.variables[i]);
    for (const Position& position : tried)
      if (!position.holds) safe.erase(position.variables[i]);
    if (safe.empty()) continue;
    places.push_back(fmt::format("where {} = {}", claim.variables[i].name, set_text(as_intervals(safe))));
    std::erase_if(tried, [&](const Position& position) { return safe.contains(position.variables[i]); });
  }
  std::erase_if(tried, [](const Position& position) { return !position.holds; });
  for (const Position& position : std::span(tried).first(std::min(tried.size(), max_listed)))
    places.push_back("at " + Instance{position.variables}.describe(claim));
  if (tried.size() > max_listed) places.push_back(fmt::format("and at {} more", tried.size() - max_listed));
  return places.empty() ? "at none" : llvm::join(places, "; ");
}

} // namespace

Survey survey_types(const Claim& whole, unsigned budget) {
  Claim claim = whole;
  bool is_complete = !keep_smallest(claim);
  InstanceCursor cursor(claim);
  std::vector<Position> positions, tried;
  is_complete &= cursor.for_each(UINT64_MAX, [&] {
    positions.push_back({cursor.size(), cursor.variables()});
    return positions.size() < max_positions;
  });
  if (is_complete && positions.size() < 2) return {};
  std::ranges::sort(positions);

  Survey survey;
  const Stopwatch watch;
  z3::context context;
  std::map<std::vector<Instance::Sizes>, Verdict> verdicts;
  auto judge = [&]() -> Verdict {
    if (const Claim::Demand* demand = cursor.typing_fault()) return failure(demand->fault, {{cursor.variables()}});
    const Instance instance = cursor.instance();
    if (verdicts.contains(instance.terms)) return verdicts[instance.terms];
    if (verdicts.size() == max_proofs || watch.seconds() > max_seconds) return {Status::Failed};
    Verdict verdict = prove_instance(context, claim, instance, budget);
    if (verdict.status != Status::Failed && !can_apply(context, claim, instance, budget)) verdict = {Status::Vacuous};
    return verdicts[instance.terms] = verdict;
  };
  for (Position& position : positions) {
    cursor.move_to(position.variables);
    const Verdict verdict = judge();
    position.holds = verdict.status != Status::Failed;
    // What is too hard at these types is too hard at larger ones.
    if (!position.holds && !is_refutation(verdict)) {
      is_complete = false;
      break;
    }
    if (!position.holds && !survey.smallest_refutation) survey.smallest_refutation = verdict;
    if (verdict.status != Status::Vacuous) tried.push_back(position);
  }

  if (is_complete && llvm::none_of(tried, [](const Position& position) { return position.holds; }))
    survey.summary = tried.size() > 1 ? "it holds at none of its types" : "";
  else if (is_complete)
    survey.summary = "it holds " + where_it_holds(claim, tried);
  else if (!tried.empty())
    survey.summary = fmt::format("of {} small types, it holds {}", tried.size(), where_it_holds(claim, tried));
  return survey;
}

} // namespace egc::prove
