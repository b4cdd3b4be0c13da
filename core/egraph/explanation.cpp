#include "core/egraph/explanation.h"

#include <algorithm>
#include <utility>

namespace egc::egraph {

namespace {

Explanations::Step reversed(const Explanations::Step& step) {
  return {step.to, step.from, step.reason, !step.backward};
}

} // namespace

void Explanations::clear() {
  edges_.clear();
  upward_.clear();
}

void Explanations::record(Step step) {
  edges_.push_back(step);
  const NodeId newest = std::max(step.from, step.to);
  if (newest >= upward_.size()) upward_.resize(newest + 1, {.to = no_id});
  // The newer node is often alone. Its tree hangs from the other node, once the way to its old root is turned round.
  for (Step next = step.from == newest ? step : reversed(step); next.from != no_id;)
    next = reversed(std::exchange(upward_[next.from], next));
}

NodeId Explanations::root_of(NodeId node) const {
  while (!is_root(node)) node = upward_[node].to;
  return node;
}

std::optional<std::vector<Explanations::Step>> Explanations::explain(NodeId from, NodeId to) const {
  const auto climb = [&](NodeId& node) {
    std::vector<Step> steps;
    for (; !is_root(node); node = upward_[node].to) steps.push_back(upward_[node]);
    return steps;
  };
  std::vector<Step> path = climb(from), rest = climb(to);
  if (from != to) return std::nullopt;
  for (; !path.empty() && !rest.empty() && path.back().from == rest.back().from; rest.pop_back()) path.pop_back();
  std::transform(rest.rbegin(), rest.rend(), std::back_inserter(path), reversed);
  return path;
}

} // namespace egc::egraph
