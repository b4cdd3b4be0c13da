#include "isel/saturate/rule_matcher.h"

#include "isel/saturate/trace.h"
#include "rules/evaluator.h"

namespace egc {

namespace {

/// Answers what guards and `when` clauses ask about the matched classes.
struct MatchedClasses final : ConcreteDomain, MatchFacts {
  const ValueGraph& graph;
  const Target& target;
  const Match& match;
  bool is_declined = false; // The target had nothing to propose.

  MatchedClasses(const ValueGraph& graph, const Target& target, const Match& match)
      : ConcreteDomain{.float_mode = graph.float_mode}, graph(graph), target(target), match(match) {}

  llvm::SmallVector<llvm::APInt, max_rule_variables> constants() const {
    const auto variables = target.library[target.library.rules[match.rule].scope.values];
    llvm::SmallVector<llvm::APInt, max_rule_variables> values(variables.size());
    for (unsigned i = 0; i < variables.size(); ++i)
      if (variables[i].is_constant) values[i] = *graph.value_of(match.values[i]);
    return values;
  }

  std::optional<llvm::APInt> intercept(const Operator& op, std::span<const llvm::APInt> operands) {
    if (target.library.operations[op.code].kind != Operation::Proposal) return std::nullopt;
    if (!is_declined)
      if (auto proposed = target.propose(op, operands)) return proposed;
    is_declined = true;
    return llvm::APInt::getZero(result_bits(target.library, op));
  }

  llvm::APInt known(ExprKind kind, unsigned variable) const {
    const Facts& facts = graph.facts(match.values[variable]);
    if (kind == ExprKind::KnownSigns) {
      const Library& library = graph.library;
      const TypeExpr type = library[library.rules[match.rule].scope.values][variable].type;
      const StaticContext statics{library, match.statics};
      return to_apint(known_signs(facts.known, statics(type.lanes), statics(type.width)), facts.bits);
    }
    return to_apint(kind == ExprKind::KnownZero ? facts.known.zero : facts.known.one, facts.bits);
  }

  bool holds(StaticKind fact, unsigned variable) const override {
    return has_fact(graph.facts(match.values[variable]), fact);
  }
};

} // namespace

RuleMatcher::RuleMatcher(const ValueGraph& graph, const Target& target)
    : graph_(graph), target_(target), library_(target.library), settings_(target.settings()), tries_(target) {}

void RuleMatcher::find_all(RuleKind kind, const egraph::Key& node, std::vector<Match>& matches) {
  Match match;
  const auto keep = [&](std::uint32_t rule, const egraph::MatchRegisters& found) {
    if (bind(rule, node, found, match)) matches.push_back(match);
  };
  const std::uint32_t first = tries_.find(kind, node.op, node.payload);
  egraph::Matcher(graph_, tries_.steps(), keep).run(first, node);
}

bool RuleMatcher::find_simplification(const egraph::Key& node, bool may_refine, Match& first) {
  Match match;
  first.rule = no_id;
  const auto keep = [&](std::uint32_t rule, const egraph::MatchRegisters& found) {
    if (rule < first.rule && (may_refine || !library_.rules[rule].refines) && bind(rule, node, found, match))
      first = match;
  };
  const std::uint32_t step = tries_.find(RuleKind::Simplify, node.op, node.payload);
  egraph::Matcher(graph_, tries_.steps(), keep).run(step, node);
  return first.rule != no_id;
}

llvm::APInt RuleMatcher::evaluate(const Match& match, ExprId constant) const {
  const Expr& expr = library_.exprs[constant];
  const StaticContext context = statics(match);
  if (expr.kind == ExprKind::Literal)
    return splat_literal(context(expr.index), context(expr.type.lanes), context(expr.type.width));
  MatchedClasses domain(graph_, target_, match);
  const auto variables = domain.constants();
  return Evaluator(domain, context, library_.rules[match.rule].scope, variables)(constant);
}

/// The proposals after a false guard are not asked for.
Obstacle RuleMatcher::check_guards(const Match& match) const {
  const Rule& rule = library_.rules[match.rule];
  const bool has_proposals = tries_.has_proposals(match.rule);
  if (rule.guards.count == 0 && !has_proposals) return {};
  MatchedClasses domain(graph_, target_, match);
  const auto variables = domain.constants();
  Evaluator value(domain, statics(match), rule.scope, variables);
  for (unsigned i = 0; i < rule.guards.count; ++i) {
    const ExprId guard = library_[rule.guards][i];
    if (library_.exprs[guard].is_constant && (!value(guard).isAllOnes() || domain.is_declined))
      return {domain.is_declined ? Obstacle::Proposal : Obstacle::Guard, i};
  }
  for (unsigned i = 0; has_proposals && i < rule.scope.exprs.count; ++i)
    if (const ExprId id = rule.scope.exprs.first + i; is_proposal(library_, library_.exprs[id])) value(id);
  return {domain.is_declined ? Obstacle::Proposal : Obstacle::None};
}

bool RuleMatcher::bind(std::uint32_t id, const egraph::Key& node, const egraph::MatchRegisters& found, Match& match) {
  const auto start = trace_ != nullptr ? Trace::Clock::now() : Trace::Clock::time_point();
  const bool has_matched = check(id, node, found, match).kind == Obstacle::None;
  if (trace_ != nullptr) trace_->count_attempt(id, has_matched, start);
  return has_matched;
}

Obstacle RuleMatcher::check(std::uint32_t id, const egraph::Key& node, const egraph::MatchRegisters& found,
                            Match& match) const {
  match.rule = id;
  const auto bindings = library_[library_.rule_bindings[id]];
  for (unsigned i = 0; i < bindings.size(); ++i)
    if (!run(bindings[i], found, match)) return {Obstacle::Binding, i};

  const Rule& rule = library_.rules[id];
  const MatchedClasses classes(graph_, target_, match);
  const StaticContext context{library_, match.statics, settings_, &classes};
  if (!context.holds(rule.when)) return {Obstacle::When};
  if (!context.holds(rule.requirement)) return {Obstacle::Requirement};
  return disturbs_volatile(node, match) ? Obstacle{Obstacle::Volatile} : check_guards(match);
}

bool RuleMatcher::run(const Binding& step, const egraph::MatchRegisters& found, Match& match) const {
  const auto parameter = [&] { return std::uint16_t(found.payloads[step.source] >> 16 * step.position); };
  const auto constant = [&]() -> const llvm::APInt& { return *graph_.value_of(found.classes[step.source]); };
  switch (step.kind) {
  case Binding::Value: match.values[step.target] = found.classes[step.source]; return true;
  case Binding::Parameter: return bind_static(step.target, parameter(), match);
  case Binding::Splat: return bind_splat(step, constant(), match);
  case Binding::CheckParameter: return parameter() == statics(match)(step.target);
  case Binding::CheckAtLeast: return parameter() >= statics(match)(step.target);
  case Binding::CheckConstant: {
    // A guard on the types has not been checked yet, so they may still be impossible.
    const Expr& expr = library_.exprs[step.expr];
    if (expr.kind == ExprKind::Apply && !statics(match).holds(library_.rules[match.rule].requirement)) return false;
    return statics(match).bits(expr.type) == constant().getBitWidth() && evaluate(match, step.expr) == constant();
  }
  case Binding::Choose: {
    const StaticVariable& variable = library_[library_.rules[match.rule].scope.statics][step.target];
    return bind_static(step.target, statics(match)(variable.chosen), match);
  }
  }
  return false;
}

bool RuleMatcher::bind_static(unsigned variable, std::int64_t value, Match& match) const {
  match.statics[variable] = value;
  return contains(library_[library_[library_.rules[match.rule].scope.statics][variable].values], value);
}

bool RuleMatcher::bind_splat(const Binding& step, const llvm::APInt& constant, Match& match) const {
  const TypeExpr type = library_.exprs[step.expr].type;
  const unsigned width = statics(match)(type.width);
  if (statics(match).bits(type) != constant.getBitWidth()) return false;
  if (width != constant.getBitWidth() && !constant.isSplat(width)) return false;
  const llvm::APInt lane = constant.trunc(width);
  return (lane.isIntN(63) && bind_static(step.target, lane.getZExtValue(), match)) ||
         (lane.isSignedIntN(64) && bind_static(step.target, lane.getSExtValue(), match));
}

/// A volatile access may only become an instruction, or be lowered as a whole.
bool RuleMatcher::disturbs_volatile(const egraph::Key& node, const Match& match) const {
  if (!graph_.has_volatile) return false;
  const Rule& rule = library_.rules[match.rule];
  const auto is_volatile = [&](ClassId value) { return graph_.facts(value).is_volatile; };
  if (std::ranges::none_of(std::span(match.values).first(rule.scope.values.count), is_volatile)) return false;
  if (node.op != Load && node.op != Store && node.op != StoreMasked) {
    const bool extends = node.op == ZExt || node.op == SExt || node.op == AnyExt;
    return !extends || !selects_instruction(library_, rule);
  }
  return rule.kind == RuleKind::Optional && !selects_instruction(library_, rule);
}

} // namespace egc
