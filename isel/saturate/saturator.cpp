#include "isel/saturate/saturator.h"

#include "isel/saturate/trace.h"
#include "rules/evaluator.h"
#include "rules/opaque.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Support/SaveAndRestore.h>

namespace egc {

using egraph::Key;
using egraph::Node;

namespace {

// Fuel pays for optional rules and for matching again. It grows with the work that lowering must do anyway.
// A lowering earns an eighth of what a value brings, but so little that rules and lowerings cannot feed each other.
constexpr unsigned lowerings_per_value = 8, most_fuel_per_lowering = 8;
constexpr int most_saved_fuel = 2048;    // Or a cycle of rules would spend all that a long function has left over.
constexpr int least_fuel_to_retry = 16;  // At any level, since a missing cover may be an optional rule away.
constexpr std::size_t free_growth = 256; // Nodes that `lower_selected` may add to the smallest graph.
// Deeper simplifications wait on the work list, so that recursion does not follow the depth of an expression.
constexpr unsigned max_depth = 48;
// Only rules that loop take this many steps for one IR instruction.
constexpr std::size_t max_steps_per_value = 1'000'000;
// Lowering may rely on instructions to stop it, so where it goes on past them it is given up much sooner.
constexpr std::size_t max_needless_steps = 5'000;
// Matching slows as a class grows, so a step in a class of this many nodes counts as many.
constexpr std::size_t crowded_class = 64;
constexpr std::size_t crowded_sums = 4;

constexpr egraph::Reason constant_folding = egraph::congruence - 1;

using Operands = llvm::SmallVector<ClassId, egraph::max_arity>;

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

std::size_t size_of_class(const ValueGraph& graph, NodeId member) {
  std::size_t size = 0;
  graph.for_each_node(graph.class_of(member), [&](NodeId) { ++size; });
  return size;
}

/// Sums of sums can be regrouped in ways without number, and a pattern of two sums then matches each pair of them.
bool is_crowded(const ValueGraph& graph, NodeId member) {
  std::size_t size = 0, sums = 0;
  graph.for_each_node(graph.class_of(member), [&](NodeId id) {
    ++size;
    sums += graph.node(id).op == Add;
  });
  return size >= crowded_class / 2 || (sums >= crowded_sums && graph.node(member).op == Add);
}

/// Whether an expression is a modifier, without an instruction that is meant to absorb it.
bool is_bare_modifier(const Library& library, ExprId id) {
  const Expr& expr = library.exprs[id];
  const Operation::Modifies modifies = library.operations[expr.op].modifies;
  if (modifies != Operation::AResult) return modifies == Operation::AnInput;
  return library.operations[library.exprs[library[expr.operands][0]].op].kind != Operation::Instruction;
}

/// The analyses pass over hidden nodes, but the words that a wide value is split into no longer show its range.
void keep_bit_facts(ValueGraph& graph, const Operator& op, std::span<const ClassId> operands, ClassId result) {
  llvm::SmallVector<KnownBits, 2> inputs;
  for (const ClassId operand : operands) inputs.push_back(graph.facts(operand).known);
  const KnownBits found = known_bits(op, inputs);
  graph.facts(result).known.learn({.zero = found.zero, .repeats = found.repeats});
}

} // namespace

struct Saturator::Replacement {
  const Match& match;
  ExprId first;
  llvm::SmallVector<ClassId, 32> built;

  Replacement(const Match& match, const Rule& rule)
      : match(match), first(rule.scope.exprs.first), built(rule.scope.exprs.count, no_id) {}
};

Saturator::Saturator(ValueGraph& graph, CostModel& costs)
    : graph_(graph), costs_(costs), library_(graph.library), matcher_(graph, costs.target),
      vector_bits_(costs.target.setting("vector_bits")), condition_(library_.find_operation("cond")) {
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
  fuel_ = 0;
  steps_ = depth_ = 0;
}

Saturator::Progress& Saturator::progress(NodeId id) {
  if (id >= progress_.size()) progress_.resize(graph_.node_limit() + 256);
  return progress_[id];
}

ClassId Saturator::extract(ClassId whole, unsigned offset, unsigned bits) {
  const unsigned size = graph_.facts(whole).bits;
  return bits == size ? whole : make(Operator(Slice, 1, size, bits, offset), {whole});
}

ClassId Saturator::join(std::span<const ClassId> parts) {
  if (parts.size() == 1) return parts[0];
  const std::size_t half = std::bit_ceil(parts.size()) / 2;
  const ClassId low = join(parts.first(half)), high = join(parts.subspan(half));
  return make(Operator(Concat, graph_.facts(low).bits, graph_.facts(high).bits), {low, high});
}

ClassId Saturator::make(const Operator& op, std::span<const ClassId> operands, Goal goal) {
  if (trace_ == nullptr) return find_or_add(op, operands, goal);
  trace_->begin_term(operands);
  const ClassId value = find_or_add(op, operands, goal);
  trace_->end_term({op.code, payload_of(op), operands}, value);
  return value;
}

ClassId Saturator::find_or_add(const Operator& op, std::span<const ClassId> operands, Goal goal) {
  if (const ClassId constant = fold(op, operands); constant != no_id) return equate(goal, constant);
  const Key key{op.code, payload_of(op), operands};
  NodeId known = graph_.lookup(key);
  // The operands may have become available earlier since the node was made.
  if (const ClassId owner = known == no_id ? no_id : graph_.class_of(known);
      owner != no_id && !graph_.are_available({&owner, 1}, graph_.earliest_block(operands))) {
    if (graph_.node(known).state == Node::Listed)
      graph_.make_available_with(owner, operands);
    else
      graph_.retire(std::exchange(known, no_id), Node::Removed);
  }
  if (known == no_id) {
    if (depth_ == max_depth) return add_listed(key, goal, {});
    egraph::Reason reason = 0;
    const ClassId simpler = simplify(key, true, reason);
    if (simpler == no_id) {
      const auto is_done = [&](ClassId operand) {
        const NodeId founder = graph_.founder(graph_.find(operand));
        return progress(founder).stage == Progress::Done || graph_.node(founder).state != Node::Listed ||
               graph_.node(founder).op == Constant;
      };
      return add_listed(key, goal, {.simplified = std::ranges::all_of(operands, is_done)});
    }
    // The hidden node remembers the result. Congruence ignores it, as it must when the rule was a refinement.
    known = graph_.lookup(key);
    if (known != no_id) return equate(goal, simpler);
    known = graph_.add_equal(key, graph_.founder(simpler), reason, Node::Hidden);
    note_simplified(known, reason);
    if (op.code == SExt || op.code == Mul) keep_bit_facts(graph_, op, operands, simpler);
  }
  if (goal.node != no_id && graph_.node(known).state == Node::Hidden &&
      graph_.class_of(known) == graph_.class_of(goal.node)) {
    graph_.retire(known, Node::Removed);
    return add_listed(key, goal, {.pinned = true});
  }
  return equate(goal, graph_.class_of(known));
}

ClassId Saturator::add_listed(const Key& key, Goal goal, Progress initial) {
  const NodeId id = goal.node == no_id ? graph_.add(key) : graph_.add_equal(key, goal.node, goal.rule);
  progress(id) = initial;
  if (goal.node != no_id) revisit_parents(graph_.class_of(id));
  return settle_constant(graph_.class_of(id));
}

/// The class of the first simplification that applies, if any.
ClassId Saturator::simplify(const Key& key, bool may_refine, egraph::Reason& reason) {
  Match match;
  if (!matcher_.find_simplification(key, may_refine, match)) return no_id;
  reason = match.rule;
  ++depth_;
  const ClassId result = build_replacement(match, {});
  --depth_;
  return graph_.find(result);
}

void Saturator::note_simplified(NodeId id, egraph::Reason rule) {
  if (rule != constant_folding)
    progress(id).fate = library_.rules[rule].refines ? Progress::Refined : Progress::Replaced;
}

ClassId Saturator::fold(const Operator& op, std::span<const ClassId> operands) {
  const auto is_constant = [&](ClassId operand) { return graph_.facts(operand).constant != no_constant; };
  if (operands.empty() || !std::ranges::all_of(operands, is_constant)) return no_id;
  if (is_opaque(library_, op.code)) return no_id;
  // A small negative number has a short encoding only with its sign kept.
  if (op.code == AnyExt && op[0] == 1 && op[1] >= 8 && op[2] <= 64)
    return graph_.constant(graph_.value_of(operands[0])->sext(op[2]));
  // A short vector is padded with itself, so that a splat stays one.
  if (op.code == AnyExt && op[0] == 1 && op[2] == max_width && vector_bits_ == max_width)
    return graph_.constant(llvm::APInt::getSplat(op[2], *graph_.value_of(operands[0])));
  // Where bits are left open, nothing has chosen them yet, so the zeros of the concrete domain will do.
  llvm::SmallVector<llvm::APInt, 3> values;
  for (const ClassId operand : operands) values.push_back(*graph_.value_of(operand));
  ConcreteDomain domain{.float_mode = graph_.float_mode};
  return graph_.constant(apply_operation<ConcreteDomain>(library_, domain, op, values)[0]);
}

/// Turns a class whose bits are all known into that constant.
ClassId Saturator::settle_constant(ClassId id) {
  const Facts& facts = graph_.facts(id);
  if (facts.bits == 0 || facts.bits > 128 || facts.constant != no_constant ||
      (facts.known.zero | facts.known.one) != ~Bits128(0) >> (128 - facts.bits))
    return id;
  return equate({graph_.founder(id), constant_folding}, graph_.constant(to_apint(facts.known.one, facts.bits)));
}

ClassId Saturator::equate(Goal goal, ClassId id) {
  id = graph_.find(id);
  if (goal.node == no_id || graph_.class_of(goal.node) == id) return id;
  const ClassId rewritten = graph_.class_of(goal.node);
  // Nothing improves on a constant, so the other nodes are only in the way.
  for (const auto& [constant, other] : {std::pair(id, rewritten), std::pair(rewritten, id)})
    if (graph_.facts(constant).constant != no_constant)
      graph_.for_each_node(other, [&](NodeId node) { graph_.retire(node, Node::Hidden); });
  for (const auto& [source, gainer] : {std::pair(id, rewritten), std::pair(rewritten, id)}) {
    bool has_nodes = false;
    graph_.for_each_node(source, [&](NodeId) { has_nodes = true; });
    if (has_nodes) revisit_parents(gainer);
  }
  if (graph_.facts(id).is_needed) need(rewritten);
  if (graph_.facts(rewritten).is_needed) need(id);
  graph_.merge(goal.node, graph_.founder(id), goal.rule);
  return graph_.find(id);
}

ClassId Saturator::build_replacement(const Match& match, Goal goal) {
  const Rule& rule = library_.rules[match.rule];
  const std::size_t class_size = goal.node == no_id || steps_ < crowded_class ? 0 : size_of_class(graph_, goal.node);
  steps_ += rule.kind != RuleKind::Optional && class_size > crowded_class ? class_size : 1;
  if (steps_ > max_steps_per_value)
    throw Error("the rules do not end; the last was '{}' ({})", library_[rule.name], library_.describe(rule.place));
  if (rewrites_ != nullptr) {
    Rewrite rewrite{match.rule, {match.statics.begin(), match.statics.begin() + rule.scope.statics.count}};
    for (const ValueVariable& variable : library_[rule.scope.values]) {
      const ClassId value = match.values[rewrite.constants.size()];
      rewrite.constants.push_back(variable.is_constant ? std::optional(*graph_.value_of(value)) : std::nullopt);
    }
    rewrites_->push_back(std::move(rewrite));
  }
  Replacement replacement(match, rule);
  if (trace_ != nullptr) trace_->begin_firing(match);
  const ClassId result = build(replacement, rule.replacement, goal);
  if (trace_ != nullptr) trace_->end_firing(result);
  return result;
}

ClassId Saturator::build(Replacement& replacement, ExprId id, Goal goal) {
  const Expr& expr = library_.exprs[id];
  if (expr.kind == ExprKind::Variable) return equate(goal, replacement.match.values[expr.index]);
  ClassId& built = replacement.built[id - replacement.first];
  if (built != no_id) return built;
  if (expr.is_constant || expr.kind != ExprKind::Apply)
    return built = equate(goal, graph_.constant(matcher_.evaluate(replacement.match, id)));

  Operands operands;
  for (const ExprId operand : library_[expr.operands]) operands.push_back(build(replacement, operand, {}));
  const Operator op = matcher_.statics(replacement.match).instantiate(expr);
  if (library_.operations[op.code].kind != Operation::Instruction) return built = make(op, operands, goal);
  if (goal.node != no_id && (!costs_.can_use(op, operands) || graph_.reads_past_state(operands))) return no_id;
  built = add_instruction(op, operands, expr.index, goal);
  if (trace_ != nullptr) trace_->add_instruction({op.code, payload_of(op), operands}, expr.index, built);
  return built;
}

ClassId Saturator::add_instruction(const Operator& op, std::span<const ClassId> operands, unsigned result, Goal goal) {
  for (const ClassId operand : operands) need(operand);
  const auto add = [&](const Key& key, unsigned index, Goal equal) {
    if (equal.node != no_id && graph_.lookup(key) == no_id)
      return graph_.class_of(graph_.add_equal(key, equal.node, equal.rule, Node::Hidden));
    const Facts facts{.epoch = graph_.latest_epoch(operands),
                      .block = graph_.earliest_block(operands),
                      .bits = std::uint16_t(result_bits(library_, op, index)),
                      .uniform = graph_.all_uniform(operands)};
    const ClassId id = graph_.add_hidden(key, facts);
    graph_.make_available_with(id, operands);
    return equate(equal, id);
  };
  const Key key{op.code, payload_of(op), operands};
  if (result == 0) return add(key, 0, goal);
  add(key, 0, {});
  return add({OtherResult, std::bit_cast<std::uint64_t>(ResultReference{graph_.lookup(key), result}), {}}, result,
             goal);
}

NodeId Saturator::add_edge(NodeId node, ClassId implementation, egraph::Reason rule) {
  const NodeId edge = graph_.add_equal({ImplementedBy, node, {&implementation, 1}}, node, rule, Node::Hidden);
  graph_.facts(graph_.class_of(node)).has_edges = true;
  need(implementation);
  return edge;
}

/// False if the replacement is an instruction that cannot take its operands, or only a modifier.
bool Saturator::apply(const Match& match, NodeId node) {
  const Rule& rule = library_.rules[match.rule];
  const ClassId result = build_replacement(match, rule.refines ? Goal{} : Goal{node, match.rule});
  if (result == no_id) return false;
  if (rule.refines) {
    const NodeId edge = add_edge(node, result, match.rule);
    if (trace_ != nullptr) trace_->add_edge(edge);
  }
  activate(result);
  return !is_bare_modifier(library_, rule.replacement);
}

/// True if the node now has a way to become instructions.
bool Saturator::apply_all(RuleKind kind, NodeId node, bool selects) {
  matches_.clear();
  if (trace_ != nullptr) trace_->visit(node, kind);
  matcher_.find_all(kind, graph_.key(node), matches_);
  bool handled = false;
  for (const Match& match : matches_) {
    const bool is_free = kind != RuleKind::Optional || selects_instruction(library_, library_.rules[match.rule]);
    if (is_free && selects) handled |= apply(match, node);
    // In a cycle of classes, lowering what a rule added can earn the fuel for its next match.
    else if (!is_free && fuel_-- > 0 && !is_crowded(graph_, node))
      apply(match, node);
    else if (trace_ != nullptr)
      trace_->refuse(match.rule, is_free     ? Trace::Refusal::Unneeded
                                 : fuel_ < 0 ? Trace::Refusal::NoFuel
                                             : Trace::Refusal::Crowded);
  }
  return handled;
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
    const Operator op = operator_of(graph_.node(id));
    const auto children = graph_.children(graph_.node(id));
    const Operands operands(children.begin(), children.end());
    // A concatenation may be made in integer or vector registers. Its padding would settle on the first way found.
    const bool pads_parts =
        op.code == AnyExt && graph_.node(graph_.founder(graph_.find(operands[0]))).op == Concat && vector_bits_ != 0;
    const bool is_open = !graph_.facts(owner).has_edges && !pads_parts;
    egraph::Reason reason = constant_folding;
    if (trace_ != nullptr) trace_->visit(id, RuleKind::Simplify);
    ClassId simpler = is_open ? fold(op, operands) : no_id;
    if (simpler == no_id) simpler = simplify({op.code, payload_of(op), operands}, is_open, reason);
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
  const Node& node = graph_.node(id);
  const auto is_vector = [&](ClassId value) { return graph_.facts(value).bits == vector_bits_; };
  const Parameters sizes = operator_of(node).parameters;
  const bool is_scalar = sizes[0] == 1 || sizes[0] == vector_bits_;
  // A mask's users look for its lowered forms.
  const bool is_mask = graph_.facts(graph_.class_of(id)).bits == sizes[0];
  if (vector_bits_ == 0 || is_view(node) || is_scalar || is_mask) return false;
  return is_vector(graph_.class_of(id)) ||
         (node.op >= primitive_count && std::ranges::any_of(graph_.children(node), is_vector));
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

NodeId Saturator::first_dead_end() const {
  for (const NodeId id : unlowered_) {
    bool is_alone = graph_.node(id).state == Node::Listed;
    graph_.for_each_node(graph_.class_of(id), [&](NodeId other) { is_alone &= other == id; });
    if (is_alone) return id;
  }
  return no_id;
}

void Saturator::saturate(ClassId id) {
  fuel_ = std::clamp<std::int64_t>(fuel_, 0, most_saved_fuel) + fuel_per_value_;
  activate(id);
  run();
  steps_ = 0;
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
