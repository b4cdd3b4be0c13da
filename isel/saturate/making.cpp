// Making a node: folding, simplifying, and joining its class to another.

#include "core/concrete.h"
#include "isel/saturate/saturator.h"
#include "isel/saturate/trace.h"
#include "rules/evaluator.h"
#include "rules/opaque.h"

namespace egc {

using egraph::Key;
using egraph::Node;

namespace {

// Deeper simplifications wait on the work list, so that recursion does not follow the depth of an expression.
constexpr unsigned max_depth = 48;

/// The analyses pass over hidden nodes, but the words that a wide value is split into no longer show its range.
void keep_bit_facts(ValueGraph& graph, const Operator& op, std::span<const ClassId> operands, ClassId result) {
  llvm::SmallVector<KnownBits, 2> inputs;
  for (const ClassId operand : operands) inputs.push_back(graph.facts(operand).known);
  const KnownBits found = known_bits(op, inputs);
  graph.facts(result).known.learn({.zero = found.zero, .repeats = found.repeats});
}

} // namespace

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

ClassId Saturator::make(Tries::Root& root, std::span<const ClassId> operands, Goal goal) {
  if (trace_ == nullptr) return find_or_add(root, operands, goal);
  trace_->begin_term(operands);
  const ClassId value = find_or_add(root, operands, goal);
  trace_->end_term(key_of(root.op, operands), value);
  return value;
}

ClassId Saturator::find_or_add(Tries::Root& root, std::span<const ClassId> operands, Goal goal) {
  const Operator& op = root.op;
  if (const ClassId constant = fold(op, operands); constant != no_id) return equate(goal, constant);
  const Key key = key_of(op, operands);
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
    if (depth_ == max_depth) return add_listed(operands, goal, {.root = &root});
    egraph::Reason reason = 0;
    const ClassId simpler = simplify(root, operands, true, reason);
    if (simpler == no_id) {
      const auto is_done = [&](ClassId operand) {
        const NodeId founder = graph_.founder(graph_.find(operand));
        return progress(founder).stage == Progress::Done || graph_.node(founder).state != Node::Listed ||
               graph_.node(founder).op == Constant;
      };
      return add_listed(operands, goal, {.root = &root, .simplified = std::ranges::all_of(operands, is_done)});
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
    return add_listed(operands, goal, {.root = &root, .pinned = true});
  }
  return equate(goal, graph_.class_of(known));
}

ClassId Saturator::add_listed(std::span<const ClassId> operands, Goal goal, Progress initial) {
  const Key key = key_of(initial.root->op, operands);
  const NodeId id = goal.node == no_id ? graph_.add(key) : graph_.add_equal(key, goal.node, goal.rule);
  initial.descent = descent_;
  progress(id) = initial;
  if (goal.node != no_id) revisit_parents(graph_.class_of(id));
  return settle_constant(graph_.class_of(id));
}

/// The class of the first simplification that applies, if any.
ClassId Saturator::simplify(Tries::Root& root, std::span<const ClassId> operands, bool may_refine,
                            egraph::Reason& reason) {
  Match match;
  if (!matcher_.find_simplification(root, operands, may_refine, match)) return no_id;
  reason = match.rule();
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

} // namespace egc
