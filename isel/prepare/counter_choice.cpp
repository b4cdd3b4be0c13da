#include "isel/prepare/counter_choice.h"

#include <llvm/ADT/STLExtras.h>

namespace egc {

namespace {

constexpr float unserved = 1000, least_gain = 0.01F;

/// Each use in turn takes its cheapest option among a set of counters.
float assign(const CounterProblem& problem, std::uint32_t counters, std::vector<unsigned>& chosen) {
  float total = 0;
  for (const auto [counter, cost] : llvm::enumerate(problem.counter_costs))
    if ((counters >> counter & 1) != 0) total += cost;
  llvm::SmallVector<float, 64> unpaid(problem.shared_costs.begin(), problem.shared_costs.end());
  for (const auto [options, choice] : llvm::zip(problem.uses, chosen)) {
    float least = unserved;
    for (const auto [position, option] : llvm::enumerate(options)) {
      if ((counters >> option.counter & 1) == 0) continue;
      float cost = option.cost;
      for (const unsigned item : option.shared) cost += unpaid[item];
      if (cost >= least) continue;
      least = cost;
      choice = position;
    }
    total += least;
    for (const unsigned item : options[choice].shared) unpaid[item] = 0;
  }
  return total;
}

} // namespace

std::vector<unsigned> choose_options(const CounterProblem& problem, std::uint32_t first) {
  std::vector<unsigned> chosen(problem.uses.size());
  std::uint32_t best = first;
  float least = assign(problem, best, chosen);
  const auto attempt = [&](std::uint32_t counters) {
    const float cost = assign(problem, counters, chosen);
    if (cost > least - least_gain) return;
    least = cost;
    best = counters;
  };
  for (std::uint32_t present = ~best; std::exchange(present, best) != best;)
    for (unsigned one = 0; one < problem.counter_costs.size(); ++one) {
      attempt(present ^ 1U << one);
      for (unsigned other = 0; other < one; ++other)
        if (((present >> one ^ present >> other) & 1) != 0) attempt(present ^ 1U << one ^ 1U << other);
    }
  assign(problem, best, chosen);
  return chosen;
}

} // namespace egc
