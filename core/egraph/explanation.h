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

  void clear();
  /// The two nodes must not be joined yet.
  void record(Step step);
  bool are_joined(NodeId a, NodeId b) const { return root_of(a) == root_of(b); }
  std::span<const Step> steps() const { return edges_; }
  /// The steps from one node to the other, if they are equal.
  std::optional<std::vector<Step>> explain(NodeId from, NodeId to) const;

private:
  bool is_root(NodeId node) const { return node >= upward_.size() || upward_[node].to == no_id; }
  NodeId root_of(NodeId node) const;

  std::vector<Step> edges_;
  std::vector<Step> upward_; // From each node towards the root of its tree.
};

} // namespace egc::egraph
