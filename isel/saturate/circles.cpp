// Simplifications and lowerings can lead from a class back to itself, and leave it no cover. The way out is then among
// the nodes that were simplified away.

#include "isel/saturate/saturator.h"
#include "isel/saturate/trace.h"

#include <llvm/ADT/STLExtras.h>

namespace egc {

using egraph::Node;

/// Lists a node that was simplified away, and keeps it from that fate.
void Saturator::revive(NodeId hidden) {
  const Progress::Fate fate = progress(hidden).fate;
  progress(hidden).fate = Progress::Kept;
  const ClassId owner = graph_.class_of(hidden);
  egraph::Key key = graph_.key(hidden);
  const Operands operands(key.children.begin(), key.children.end());
  key.children = operands;
  // An access that was simplified away has left the order of memory.
  const auto is_unfit = [&](ClassId operand) {
    return graph_.find(operand) == owner || graph_.facts(operand).bits == 0;
  };
  if (std::ranges::any_of(operands, is_unfit) || !graph_.are_available(operands, graph_.facts(owner).block)) return;

  graph_.retire(hidden, Node::Removed);
  if (const NodeId twin = graph_.lookup(key); twin != no_id) {
    if (graph_.node(twin).state == Node::Listed) return;
    graph_.retire(twin, Node::Removed);
  }
  const Progress pinned{.root = &matcher_.tries().root_of(operator_of(graph_.node(hidden))), .pinned = true};
  if (fate == Progress::Replaced) {
    add_listed(operands, {hidden, egraph::congruence}, pinned);
  } else {
    // The class has settled its open bits, so it needs one of its own.
    add_edge(graph_.founder(add_listed(operands, {}, pinned)), owner, egraph::congruence);
  }
  if (trace_ != nullptr) trace_->revive(hidden, graph_.lookup(key));
}

/// What was built on a node whose open bits were settled is now built on the revived one.
void Saturator::rewrite_again(NodeId id) {
  // The first simplification led back here, and masked the others.
  std::vector<Match> simplifications;
  if (!progress(id).pinned)
    matcher_.find_all(RuleKind::Simplify, *progress(id).root, graph_.children(graph_.node(id)), simplifications);
  if (trace_ != nullptr) trace_->visit(id, RuleKind::Simplify);
  for (const Match& match : simplifications)
    if (!match.instance->refines) apply(match, id);
  for (auto kind = unsigned(RuleKind::Select); kind <= unsigned(progress(id).tried); ++kind)
    apply_all(RuleKind(kind), id);
}

bool Saturator::break_circles(const std::vector<bool>& is_uncovered) {
  std::vector<NodeId> hidden, listed;
  for (NodeId id = 0; id < graph_.node_limit(); ++id) {
    if (const ClassId owner = graph_.class_of(id); !is_uncovered[owner] || graph_.value_of(owner) != nullptr) continue;
    if (graph_.node(id).state == Node::Listed) listed.push_back(id);
    if (graph_.node(id).state == Node::Hidden && progress(id).fate != Progress::Kept) hidden.push_back(id);
  }
  const std::size_t nodes_before = graph_.node_limit();
  for (const NodeId id : hidden) {
    work_on(graph_.class_of(id));
    revive(id);
  }
  rebuild();
  for (const NodeId id : llvm::concat<NodeId>(hidden, listed)) {
    work_on(graph_.class_of(id));
    if (graph_.node(id).state == Node::Listed && may_retry(id)) rewrite_again(id);
    saturate(graph_.class_of(id));
  }
  return graph_.node_limit() > nodes_before;
}

} // namespace egc
