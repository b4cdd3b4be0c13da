// The work list: which rules are tried on which node, and when.

#include "isel/saturate/saturator.h"

#include "isel/saturate/trace.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Support/SaveAndRestore.h>

namespace egc {

using egraph::Node;

namespace {

// Fuel pays for optional rules and for matching again. It grows with the work that lowering must do anyway.
// A lowering earns an eighth of what a value brings, but so little that rules and lowerings cannot feed each other.
constexpr unsigned lowerings_per_value = 8, most_fuel_per_lowering = 8;
constexpr int most_saved_fuel = 2048; // Or a cycle of rules would spend all that a long function has left over.
// Where rules never settle, they use up what a function starts with, and then live on a share of what each value
// brings.
constexpr int values_in_first_ration = 512, values_per_ration = 16;

/// Whether a class was made from a node's own class, and so cannot take the node's place.
bool is_built_on(const ValueGraph& graph, ClassId value, NodeId base) {
  llvm::SmallSetVector<ClassId, 16> reached;
  reached.insert(graph.find(value));
  for (unsigned i = 0; i < reached.size(); ++i) {
    if (reached[i] == graph.class_of(base)) return true;
    const NodeId founder = graph.founder(reached[i]);
    // An `anyext` that was settled late stands for nodes that may be younger than both.
    if (graph.node(base).op == AnyExt && graph.node(founder).op == AnyExt && graph.node(founder).state != Node::Listed)
      return true;
    if (founder > base)
      for (const ClassId child : graph.children(graph.node(founder))) reached.insert(graph.find(child));
  }
  return false;
}

} // namespace

Saturator::Saturator(ValueGraph& graph, CostModel& costs)
    : graph_(graph), costs_(costs), library_(graph.library), matcher_(graph, costs.target),
      replacements_(graph, matcher_), vector_bits_(costs.target.setting("vector_bits")),
      condition_(library_.find_operation("cond")) {
  for (const Location& location : library_.locations)
    if (!location.opaque) smallest_unit_ = std::min<unsigned>(smallest_unit_, location.unit_bits);
}

void Saturator::clear(unsigned fuel_per_value) {
  fuel_per_value_ = fuel_per_value;
  fuel_per_lowering_ = std::min(fuel_per_value / lowerings_per_value, most_fuel_per_lowering);
  progress_.clear();
  stack_.clear();
  newly_needed_.clear();
  unlowered_.clear();
  runaways_.clear();
  fuel_ = 0;
  ration_ = values_in_first_ration * fuel_per_value_;
  steps_ = depth_ = 0;
}

void Saturator::saturate(ClassId id) {
  fuel_ = std::clamp<std::int64_t>(fuel_, 0, most_saved_fuel) + fuel_per_value_;
  ration_ += llvm::divideCeilSigned(fuel_per_value_, values_per_ration);
  watched_firings_.clear();
  activate(id);
  run();
  steps_ = 0;
}

void Saturator::activate(ClassId id) {
  graph_.for_each_node(graph_.find(id), [&](NodeId node) {
    if (progress(node).stage == Progress::Fresh) stack_.push_back(node);
  });
}

void Saturator::need(ClassId id) {
  if (std::exchange(graph_.facts(id).is_needed, true)) return;
  graph_.for_each_node(graph_.find(id), [&](NodeId node) {
    if (progress(node).stage == Progress::Fresh)
      stack_.push_back(node);
    else
      newly_needed_.push_back(node);
  });
}

/// Passes a need on to the operands of a view that could be free, and lowers the view if that was postponed.
void Saturator::need_viewed(NodeId id) {
  const Node node = graph_.node(id);
  if (node.state != Node::Listed) return;
  if (std::exchange(progress(id).unselected, false)) return process(id);
  const Operator op = operator_of(node);
  if (is_view(node) && (node.op == Slice ? op[3] : node.op == Concat ? op[0] : 0) % smallest_unit_ == 0)
    for (const ClassId child : graph_.children(node)) need(child);
  if (std::exchange(progress(id).postponed, false)) lower(id);
}

void Saturator::revisit_parents(ClassId id) {
  if (fuel_ <= 0) return;
  graph_.for_each_parent(id, [&](NodeId parent) {
    --fuel_;
    Progress& state = progress(parent);
    state.simplified = false;
    if (state.stage != Progress::Done) return;
    state.stage = Progress::Fresh;
    stack_.push_back(parent);
  });
}

/// Classes that congruence joins gain nodes too, though `equate` never saw them.
void Saturator::rebuild() {
  graph_.joined.clear();
  graph_.rebuild();
  graph_.hide_late_nodes();
  for (const ClassId id : graph_.joined) {
    revisit_parents(graph_.find(id));
    if (std::exchange(graph_.facts(id).is_needed, false)) need(id);
  }
}

void Saturator::run() {
  while (!stack_.empty() || !newly_needed_.empty()) {
    if (!newly_needed_.empty()) {
      const NodeId needed = newly_needed_.back();
      newly_needed_.pop_back();
      need_viewed(needed);
      rebuild();
      continue;
    }
    const NodeId id = stack_.back();
    const Progress::Stage stage = progress(id).stage;
    if (stage == Progress::Fresh) {
      progress(id).stage = Progress::Open;
      for (const ClassId child : graph_.children(graph_.node(id))) activate(child);
      continue;
    }
    stack_.pop_back();
    if (stage == Progress::Done) continue;
    if (graph_.node(id).state == Node::Listed)
      process(id);
    else if (graph_.node(id).state == Node::Removed)
      reopen_twin(id);
    progress(id).stage = Progress::Done;
    rebuild();
  }
}

/// A node that congruence removed before its turn had operands that its twin may never have been matched with.
void Saturator::reopen_twin(NodeId removed) {
  const NodeId twin = graph_.lookup(graph_.key(removed));
  if (twin == no_id || graph_.node(twin).state != Node::Listed || progress(twin).stage != Progress::Done) return;
  progress(twin).stage = Progress::Fresh;
  progress(twin).tried = RuleKind::Simplify;
  stack_.push_back(twin);
}

void Saturator::process(NodeId id) {
  const ClassId owner = settle_constant(graph_.class_of(id));
  if (graph_.facts(owner).constant != no_constant) return;
  // A node that reads its own class can never make it, and only feeds rules without end.
  if (std::ranges::any_of(graph_.children(graph_.node(id)), [&](ClassId child) { return graph_.find(child) == owner; }))
    return graph_.retire(id, Node::Hidden);

  if (!progress(id).simplified && !progress(id).pinned) {
    Tries::Root& root = *progress(id).root;
    const Operator op = root.op;
    const auto children = graph_.children(graph_.node(id));
    const Operands operands(children.begin(), children.end());
    // A concatenation may be made in integer or vector registers. Its padding would settle on the first way found.
    const bool pads_parts =
        op.code == AnyExt && graph_.node(graph_.founder(graph_.find(operands[0]))).op == Concat && vector_bits_ != 0;
    const bool is_open = !graph_.facts(owner).has_edges && !pads_parts;
    egraph::Reason reason = constant_folding;
    const llvm::SaveAndRestore<unsigned> descent(descent_, progress(id).descent);
    if (trace_ != nullptr) trace_->visit(id, RuleKind::Simplify);
    ClassId simpler = is_open ? fold(op, operands) : no_id;
    if (simpler == no_id) simpler = simplify(root, operands, is_open, reason);
    if (simpler != no_id && !is_built_on(graph_, simpler, id)) {
      graph_.retire(id, Node::Hidden);
      note_simplified(id, reason);
      activate(equate({id, reason}, simpler));
      return;
    }
  }

  progress(id).unselected = !graph_.facts(owner).is_needed && can_wait(id);
  if (progress(id).unselected) {
    apply_all(RuleKind::Optional, id, false);
    return;
  }
  const bool selected = apply_all(RuleKind::Select, id);
  const bool handled = apply_all(RuleKind::Optional, id) || selected;
  if (progress(id).tried != RuleKind::Simplify) return;
  progress(id).tried = RuleKind::Optional;
  progress(id).postponed = !handled;
  if (graph_.facts(graph_.class_of(id)).is_needed)
    need_viewed(id);
  else if (!is_view(graph_.node(id)) && graph_.node(id).op != condition_ &&
           std::exchange(progress(id).postponed, false))
    lower(id);
}

/// An operation on vectors lowers to many nodes, and an idiom often leaves it unused.
bool Saturator::can_wait(NodeId id) const {
  const Tries::Root& root = *progress_[id].root;
  const Node& node = graph_.node(id);
  // An `op` may take a whole register as one lane. It is arithmetic on a long scalar only if that size is a parameter.
  const bool is_scalar =
      root.lanes == 1 && (node.op < primitive_count || llvm::is_contained(root.op.parameters, vector_bits_));
  if (is_scalar || vector_bits_ == 0) return false;
  const auto fills_register = [&](ClassId value) { return graph_.facts(value).bits == vector_bits_; };
  // A mask's users look for its lowered forms.
  if (graph_.facts(graph_.class_of(id)).bits == root.lanes) return false;
  return fills_register(graph_.class_of(id)) ||
         (node.op >= primitive_count && std::ranges::any_of(graph_.children(node), fills_register));
}

/// Tries the kinds of rule not yet tried, until one applies.
void Saturator::lower(NodeId id) {
  fuel_ += fuel_per_lowering_;
  progress(id).postponed = false;
  while (progress(id).tried != RuleKind::Fallback) {
    const RuleKind kind = progress(id).tried = RuleKind(unsigned(progress(id).tried) + 1);
    if (apply_all(kind, id)) return;
  }
  if (!progress(id).retried && !is_view(graph_.node(id))) unlowered_.push_back(id);
}

} // namespace egc
