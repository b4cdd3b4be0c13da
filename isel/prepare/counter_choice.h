#pragma once

// Chooses which counters a loop keeps, and through which each of its affine values is computed.

#include <llvm/ADT/SmallVector.h>

#include <cstdint>
#include <vector>

namespace egc {

/// Costs are in instructions for each round. A register counts as a part of one.
struct CounterProblem {
  /// One way to serve a use.
  struct Option {
    unsigned counter;
    float cost = 0;
    llvm::SmallVector<unsigned, 3> shared{}; // What it needs besides, which all uses pay for once.
  };

  static constexpr unsigned most_counters = 16;

  std::vector<float> counter_costs, shared_costs;
  std::vector<llvm::SmallVector<Option, 4>> uses; // Each has an option.
};

/// The position of an option for each use. It adds, drops and exchanges counters while that gains, beginning with those
/// whose bits are set in `first`.
std::vector<unsigned> choose_options(const CounterProblem& problem, std::uint32_t first);

} // namespace egc
