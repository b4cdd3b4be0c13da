#include "core/egraph/explanation.h"

#include <unordered_map>

namespace egc::egraph {

std::optional<std::vector<Explanations::Step>> Explanations::explain(NodeId from, NodeId to) const {
  std::unordered_multimap<NodeId, Step> arriving;
  for (const Step& step : edges_) {
    arriving.emplace(step.to, step);
    arriving.emplace(step.from, Step{step.to, step.from, step.reason, true});
  }
  // Searching from the goal leaves each node knowing its next step.
  std::unordered_map<NodeId, Step> onward;
  for (std::vector<NodeId> frontier{to}; !frontier.empty();) {
    auto [edge, end] = arriving.equal_range(frontier.back());
    frontier.pop_back();
    for (; edge != end; ++edge)
      if (edge->second.from != to && onward.emplace(edge->second.from, edge->second).second)
        frontier.push_back(edge->second.from);
  }
  if (from != to && !onward.contains(from)) return std::nullopt;
  std::vector<Step> path;
  for (NodeId node = from; node != to; node = path.back().to) path.push_back(onward.at(node));
  return path;
}

} // namespace egc::egraph
