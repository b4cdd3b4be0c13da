#pragma once

#include "core/egraph/node.h"

#include <optional>
#include <vector>

namespace egc::egraph {

/// The user's number for a rule, or `congruence`: the nodes differ only in children that are equal.
using Reason = std::uint32_t;
constexpr Reason congruence = ~0U;

/// The equalities that joined classes. They form a forest over the nodes, so one path joins any two equal nodes.
class Explanations {
public:
  struct Step {
    NodeId from, to;
    Reason reason;
    bool backward = false; // The rule rewrote `to` into `from`.
  };

  void clear() { edges_.clear(); }
  void record(Step step) { edges_.push_back(step); }
  std::span<const Step> steps() const { return edges_; }
  /// The steps from one node to the other, if they are equal.
  std::optional<std::vector<Step>> explain(NodeId from, NodeId to) const;

private:
  std::vector<Step> edges_;
};

} // namespace egc::egraph
