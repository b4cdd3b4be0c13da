#pragma once

#include "isel/extract/exact.h"

namespace egc::test {

struct Offer {
  float cost;
  std::vector<SlotId> operands;
};
using Offers = std::vector<std::vector<Offer>>; // By slot.

/// Slot 0 is the root.
ChoiceGraph graph_of(const Offers& slots);

/// The shared cost of some choices, which is infinite if they leave a slot empty, form a cycle or go against a claim.
double true_cost(const ChoiceGraph& graph, const std::vector<OptionId>& choice,
                 std::span<const OptionClaim> claims = {});

struct Extremes {
  double least;
  std::vector<OptionId> dearest; // Empty if there is no cover.
};
/// Tries every option of every slot that the options tried so far need.
Extremes try_all_covers(const ChoiceGraph& graph, std::span<const OptionClaim> claims = {});

} // namespace egc::test
