#pragma once

#include "isel/extract/choice_graph.h"

namespace egc {

/// What an option must have to itself: all the options of a cover that claim one resource have the same claimant.
struct OptionClaim {
  static constexpr std::uint32_t none = ~0U;
  std::uint32_t resource = none, claimant = 0;

  explicit operator bool() const { return resource != none; }
  bool operator==(const OptionClaim&) const = default;
};

/// What a search has shown.
struct CoverProof {
  double lower_bound = 0;   // No cover costs less.
  bool is_cheapest = false; // The search ended, so its cover is the cheapest.
  std::int64_t steps = 0;
};

/// Searches for the cover of least shared cost that has no cycle and respects the claims, which are by option.
/// `choice` must be such a cover, and is changed only for a cheaper one. It stops soon after `max_steps`.
CoverProof find_cheapest(const ChoiceGraph& graph, std::span<const OptionClaim> claims, std::int64_t max_steps,
                         std::vector<OptionId>& choice);

} // namespace egc
