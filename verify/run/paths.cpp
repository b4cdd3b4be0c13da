#include "verify/run/paths.h"

#include "core/error.h"

#include <numeric>

namespace egc::run {

namespace {

constexpr unsigned max_steps = 100'000;

std::vector<unsigned> reverse_postorder(const Paths::Graph& graph) {
  std::vector<unsigned> order;
  std::vector<bool> seen(graph.size());
  seen[0] = true;
  for (std::vector<std::pair<unsigned, unsigned>> stack{{0, 0}}; !stack.empty();) {
    auto& [node, taken] = stack.back();
    if (taken == graph[node].size()) {
      order.push_back(node);
      stack.pop_back();
    } else if (const unsigned next = graph[node][taken++]; !seen[next]) {
      seen[next] = true;
      stack.emplace_back(next, 0);
    }
  }
  std::ranges::reverse(order);
  return order;
}

/// Each node's place in a reverse postorder in which every loop is contiguous.
std::vector<unsigned> rank_nodes(const Paths::Graph& graph) {
  const std::vector<unsigned> order = reverse_postorder(graph);
  std::vector<unsigned> ranks(graph.size());
  for (unsigned i = 0; i < order.size(); ++i) ranks[order[i]] = i;
  Paths::Graph predecessors(order.size());
  for (const unsigned node : order)
    for (const unsigned next : graph[node]) predecessors[ranks[next]].push_back(ranks[node]);

  // A node's key is the headers of its loops, outermost first, and then itself.
  std::vector<llvm::SmallVector<unsigned, 2>> keys(order.size());
  for (unsigned header = 0; header < order.size(); ++header) {
    keys[header].push_back(header);
    for (auto body = predecessors[header]; !body.empty();) {
      const unsigned node = body.pop_back_val();
      if (node <= header || llvm::is_contained(keys[node], header)) continue;
      keys[node].push_back(header);
      llvm::append_range(body, predecessors[node]);
    }
  }
  std::vector<unsigned> sorted(order.size());
  std::iota(sorted.begin(), sorted.end(), 0);
  llvm::sort(sorted, [&](unsigned a, unsigned b) { return keys[a] < keys[b]; });
  for (unsigned i = 0; i < sorted.size(); ++i) ranks[order[sorted[i]]] = i;
  return ranks;
}

} // namespace

Paths::Paths(Guards& guards, const Graph& graph, Guard entry)
    : guards_(guards), ranks_(rank_nodes(graph)), repetitions_(graph.size()), waiting_{{0, {0, entry}}} {}

std::optional<Paths::Step> Paths::next() {
  while (!waiting_.empty()) {
    if (++steps_ > max_steps) throw Error("it has too many steps to prove");
    const auto first = waiting_.extract(waiting_.begin());
    const Step step = first.mapped();
    Repetition& last = repetitions_[step.node];
    last = steps_ == 1 || first.key() > current_rank_
               ? Repetition{step.guard}
               : Repetition{step.guard, last.count + 1, last.narrowings + (step.guard != last.guard)};
    if (last.count > 0 && !guards_.unrolls(last)) continue;
    current_rank_ = first.key();
    return step;
  }
  return std::nullopt;
}

void Paths::go(unsigned node, Guard guard) {
  if (guard == nowhere) return;
  Step& step = waiting_.try_emplace(ranks_[node], Step{node, nowhere}).first->second;
  step.guard = guards_.either(step.guard, guard);
}

} // namespace egc::run
