// Firing a rule: building its replacement, and paying for it.

#include "isel/saturate/saturator.h"
#include "isel/saturate/trace.h"

#include <llvm/Support/SaveAndRestore.h>

namespace egc {

using egraph::Key;
using egraph::Node;

namespace {

// Matching slows as a class grows, so a step in a class of this many nodes counts as many.
constexpr std::size_t crowded_class = 64;
constexpr std::size_t crowded_sums = 4;

// A long expansion is wide, and an endless one deep. Simplifications may follow a long expression, so they count less.
constexpr unsigned max_descent = 50'000, descent_of_lowering = 25;

unsigned descent_of(RuleKind kind) {
  return kind == RuleKind::Optional ? 0 : kind == RuleKind::Simplify ? 1 : descent_of_lowering;
}

struct Census {
  std::size_t nodes = 0, sums = 0;
};

Census count_class_of(const ValueGraph& graph, NodeId member) {
  Census census;
  graph.for_each_node(graph.class_of(member), [&](NodeId id) {
    ++census.nodes;
    census.sums += graph.node(id).op == Add;
  });
  return census;
}

/// Sums of sums can be regrouped in ways without number, and a pattern of two sums then matches each pair of them.
bool is_crowded(const ValueGraph& graph, NodeId member) {
  const auto [nodes, sums] = count_class_of(graph, member);
  return nodes >= crowded_class / 2 || (sums >= crowded_sums && graph.node(member).op == Add);
}

Rewrite rewrite_of(const ValueGraph& graph, const Match& match) {
  const Scope& scope = graph.library.rules[match.rule()].scope;
  const RuleStatics& statics = match.instance->statics;
  Rewrite rewrite{match.rule(), {statics.begin(), statics.begin() + scope.statics.count}};
  for (const auto [variable, value] : llvm::zip(graph.library[scope.values], match.values))
    rewrite.constants.push_back(variable.is_constant ? std::optional(*graph.value_of(value)) : std::nullopt);
  return rewrite;
}

} // namespace

ClassId Saturator::build_replacement(const Match& match, Goal goal) {
  const bool is_weighed = goal.node != no_id && steps_ >= crowded_class && match.instance->kind != RuleKind::Optional;
  const std::size_t class_size = is_weighed ? count_class_of(graph_, goal.node).nodes : 0;
  steps_ += class_size > crowded_class ? class_size : 1;
  const llvm::SaveAndRestore descent(descent_);
  if (is_watched(match.rule())) descent_ += descent_of(match.instance->kind);
  if (steps_ > max_steps_per_value || descent_ > max_descent) {
    const Rule& rule = library_.rules[match.rule()];
    throw Error("the rules do not end; the last was '{}' ({})", library_[rule.name], library_.describe(rule.place));
  }
  if (rewrites_ != nullptr) rewrites_->push_back(rewrite_of(graph_, match));
  if (trace_ != nullptr) trace_->begin_firing(match);
  const ClassId result = build(replacements_.of(*match.instance), match, goal);
  if (trace_ != nullptr) trace_->end_firing(result);
  return result;
}

ClassId Saturator::build(const Replacement& replacement, const Match& match, Goal goal) {
  if (replacement.parts.empty()) return equate(goal, match.values[replacement.result]);
  llvm::SmallVector<ClassId, 64> values(match.values.begin(), match.values.end());
  // A simplification of one part may run the same formulas again.
  llvm::SmallVector<ConstantId> computed;
  if (!replacement.computed.empty()) matcher_.formulas().run(replacement.steps, match.values.data());
  for (const Formulas::Slot slot : replacement.computed)
    computed.push_back(graph_.constants.intern(matcher_.formulas().value(slot)));

  for (const Replacement::Part& part : replacement.parts) {
    const Goal equal = &part == &replacement.parts.back() ? goal : Goal{};
    Operands operands;
    for (const std::uint32_t number : part.operands) operands.push_back(values[number]);
    switch (part.kind) {
    case Replacement::Part::FixedConstant: values.push_back(equate(equal, graph_.interned_constant(part.index))); break;
    case Replacement::Part::ComputedConstant:
      values.push_back(equate(equal, graph_.interned_constant(computed[part.index])));
      break;
    case Replacement::Part::Operation:
      // No instruction could do such a load, and lowering it in search of one would swamp the graph.
      if (part.root->op.code == Load && goal.node != no_id && graph_.reads_past_state(operands)) return no_id;
      values.push_back(make(*part.root, operands, equal));
      break;
    case Replacement::Part::Instruction: values.push_back(add_instruction(part, operands, equal)); break;
    }
  }
  return values.back();
}

/// Gives `no_id` if it is to implement a node, and cannot take its operands.
ClassId Saturator::add_instruction(const Replacement::Part& part, std::span<const ClassId> operands, Goal goal) {
  const Operator& op = part.root->op;
  if (goal.node != no_id && (!costs_.can_use(op, operands) || graph_.reads_past_state(operands))) return no_id;
  for (const ClassId operand : operands) need(operand);
  const auto add = [&](const Key& key, unsigned result, Goal equal) {
    if (equal.node != no_id && graph_.lookup(key) == no_id)
      return graph_.class_of(graph_.add_equal(key, equal.node, equal.rule, Node::Hidden));
    const Facts facts{.epoch = graph_.latest_epoch(operands),
                      .block = graph_.earliest_block(operands),
                      .bits = std::uint16_t(result == 0 ? part.bits : result_bits(library_, op, result)),
                      .uniform = graph_.all_uniform(operands)};
    const ClassId id = graph_.add_hidden(key, facts);
    graph_.make_available_with(id, operands);
    return equate(equal, id);
  };
  const Key key = key_of(op, operands);
  ClassId value = add(key, 0, part.index == 0 ? goal : Goal{});
  if (part.index != 0)
    value = add({OtherResult, std::bit_cast<std::uint64_t>(ResultReference{graph_.lookup(key), part.index}), {}},
                part.index, goal);
  if (trace_ != nullptr) trace_->add_instruction(key, part.index, value);
  return value;
}

NodeId Saturator::add_edge(NodeId node, ClassId implementation, egraph::Reason rule) {
  const NodeId edge = graph_.add_equal({ImplementedBy, node, {&implementation, 1}}, node, rule, Node::Hidden);
  graph_.facts(graph_.class_of(node)).has_edges = true;
  need(implementation);
  return edge;
}

/// False if the replacement is an instruction or a load that cannot take its operands, or only a modifier.
bool Saturator::apply(const Match& match, NodeId node) {
  const RuleInstance& instance = *match.instance;
  const llvm::SaveAndRestore<unsigned> descent(descent_, progress(node).descent);
  const ClassId result = build_replacement(match, instance.refines ? Goal{} : Goal{node, instance.rule});
  if (result == no_id) return false;
  if (instance.refines) {
    const NodeId edge = add_edge(node, result, instance.rule);
    if (trace_ != nullptr) trace_->add_edge(edge);
  }
  activate(result);
  return !instance.replacement->is_bare_modifier;
}

/// Whether an optional rule may fire.
bool Saturator::spend_fuel(std::uint32_t rule, NodeId node) {
  constexpr int runaway_firings = 8;
  if (ration_ == 0) fuel_ = 0;
  // In a cycle of classes, lowering what a rule added can earn the fuel for its next match.
  const bool may_fire = fuel_-- > 0 && !is_crowded(graph_, node);
  ration_ -= may_fire;
  if (!is_watched(rule)) return may_fire;
  if (may_fire)
    watched_firings_.push_back(rule);
  else if (!llvm::is_contained(runaways_, rule) && llvm::count(watched_firings_, rule) >= runaway_firings)
    runaways_.push_back(rule);
  return may_fire;
}

/// True if the node now has a way to become instructions.
bool Saturator::apply_all(RuleKind kind, NodeId node, bool selects) {
  matches_.clear();
  if (trace_ != nullptr) trace_->visit(node, kind);
  matcher_.find_all(kind, *progress(node).root, graph_.children(graph_.node(node)), matches_);
  bool handled = false;
  for (const Match& match : matches_) {
    const bool is_free = kind != RuleKind::Optional || match.instance->selects;
    if (is_free && selects)
      handled |= apply(match, node);
    else if (!is_free && spend_fuel(match.rule(), node))
      apply(match, node);
    else if (trace_ != nullptr)
      trace_->refuse(match.rule(), is_free     ? Trace::Refusal::Unneeded
                                   : fuel_ < 0 ? Trace::Refusal::NoFuel
                                               : Trace::Refusal::Crowded);
  }
  return handled;
}

} // namespace egc
