// The rules that were held back, for when extraction finds no cover or is to have more to choose from.

#include "isel/saturate/saturator.h"

#include <llvm/Support/SaveAndRestore.h>

namespace egc {

using egraph::Node;

namespace {

constexpr int least_fuel_to_retry = 16;  // At any level, since a missing cover may be an optional rule away.
constexpr std::size_t free_growth = 256; // Nodes that `lower_selected` may add to the smallest graph.
// Lowering may rely on instructions to stop it, so where it goes on past them it is given up much sooner.
constexpr std::size_t max_needless_steps = 5'000;

} // namespace

NodeId Saturator::first_dead_end() const {
  for (const NodeId id : unlowered_) {
    bool is_alone = graph_.node(id).state == Node::Listed;
    graph_.for_each_node(graph_.class_of(id), [&](NodeId other) { is_alone &= other == id; });
    if (is_alone) return id;
  }
  return no_id;
}

/// A volatile access that an instruction matched must stay as it is.
bool Saturator::may_retry(NodeId id) const {
  const Node& node = graph_.node(id);
  const auto is_volatile = [&](ClassId child) { return graph_.facts(child).is_volatile; };
  return node.op != Constant && std::ranges::none_of(graph_.children(node), is_volatile);
}

bool Saturator::can_lower_further(ClassId id) const {
  bool can = false;
  graph_.for_each_node(graph_.find(id), [&](NodeId node) {
    can |= may_retry(node) &&
           (node >= progress_.size() || !progress_[node].retried || progress_[node].tried != RuleKind::Fallback);
  });
  return can;
}

void Saturator::work_on(ClassId id) {
  graph_.origin = graph_.facts(id).origin;
  graph_.block = graph_.facts(id).written_in;
}

void Saturator::lower_selected() {
  const NodeId count = graph_.node_limit();
  const llvm::SaveAndRestore<std::int64_t> earns_nothing(fuel_per_lowering_, 0);
  for (NodeId id = 0; id < count && graph_.node_limit() < 2 * count + free_growth; ++id) {
    const ClassId owner = graph_.class_of(id);
    const Node node = graph_.node(id);
    const auto is_state = [&](ClassId child) { return graph_.facts(child).bits == 0; };
    if (node.state != Node::Listed || progress(id).tried != RuleKind::Optional || !graph_.facts(owner).is_needed ||
        is_view(node) || std::ranges::any_of(graph_.children(node), is_state))
      continue;
    work_on(owner);
    steps_ = max_steps_per_value - max_needless_steps;
    apply_all(progress(id).tried = RuleKind::Lower, id);
    rebuild();
    saturate(owner);
  }
}

void Saturator::lower_further(ClassId id) {
  work_on(id);
  fuel_ = std::max<std::int64_t>(fuel_, least_fuel_to_retry);
  ration_ = std::max<std::int64_t>(ration_, least_fuel_to_retry);
  saturate(id);
  llvm::SmallVector<NodeId> nodes;
  graph_.for_each_node(graph_.find(id), [&](NodeId node) {
    if (may_retry(node)) nodes.push_back(node);
  });
  for (const NodeId node : nodes) {
    // Its operands may have gained nodes since it was matched, when there was no fuel to match it again.
    if (std::exchange(progress(node).retried, true)) {
      lower(node);
    } else {
      for (const RuleKind kind : {RuleKind::Select, RuleKind::Optional, RuleKind::Lower}) apply_all(kind, node);
    }
  }
  run();
}

} // namespace egc
