#pragma once

#include "isel/extract/exact.h"
#include "isel/lists.h"

#include <limits>

namespace egc::exact {

constexpr float ruled_out = std::numeric_limits<float>::infinity();

/// What remains to be chosen at some point of the search. Its roots are the *goals*: all the slots known to be filled.
/// Costs are multiples of one power of two, so that sums are exact.
struct Problem : ChoiceGraph {
  struct Detail {
    OptionId origin; // In the graph that the search was given.
    SlotId owner;
    OptionClaim claim;
  };
  std::vector<Detail> details; // By option.
  std::vector<bool> is_goal;   // By slot.
  bool has_claims = false;

  /// What one pass over it costs, in steps.
  std::int64_t size() const { return slots.size() + options.size() + operands.size(); }
  void add_slot(bool as_goal);
  /// Adds it to the last slot.
  void add_option(float cost, std::span<const SlotId> needs, OptionId origin, OptionClaim claim);
  void require(SlotId slot);
  void forbid(SlotId slot);
};

/// Options of the graph that the search was given. Some may be for slots that the others do not need.
struct Solution {
  double cost = 0;
  std::vector<OptionId> options;

  void add(const Solution& other);
};

/// The options that need each slot.
Lists<OptionId> find_users(const ChoiceGraph& graph);

/// The parts that share no slot and no resource, smallest first.
std::vector<Problem> split(Problem problem);

} // namespace egc::exact
