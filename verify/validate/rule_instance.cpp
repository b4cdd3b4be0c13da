#include "verify/validate/rule_instance.h"

#include "rules/evaluator.h"

namespace egc::validate {

namespace {

/// The compiler knew things of the operands that are lost here, so a `when` is tried with each answer.
struct SameFacts final : MatchFacts {
  explicit SameFacts(bool answer) : answer(answer) {}
  bool holds(StaticKind, unsigned) const override { return answer; }
  bool answer;
};

constexpr std::int64_t unbound = std::numeric_limits<std::int64_t>::min();

/// Binds the variables that stand alone in a pattern, and lists the rest of it to be checked once all are bound.
struct Binder {
  const Library& library;
  WordDomain& words;
  const Origins& origins;
  RuleInstance instance;
  std::vector<std::pair<const Expr*, Operator>> applications;
  std::vector<std::pair<ExprId, Word>> literals;

  void bind(StaticId id, std::int64_t value) {
    if (const Static& expr = library.statics[id]; expr.kind == StaticKind::Variable)
      instance.statics[expr.value] = value;
  }

  bool bind(const Expr& pattern, const Application& application) {
    if (pattern.op != application.op.code || pattern.index != 0) return false;
    applications.emplace_back(&pattern, application.op);
    for (unsigned i = 0; i < pattern.parameters.size() && pattern.parameters[i] != no_static; ++i)
      bind(pattern.parameters[i], application.op[i]);
    return llvm::equal(library[pattern.operands], application.operands,
                       [&](ExprId id, const Word& operand) { return bind_operand(id, operand); });
  }

  bool bind_operand(ExprId id, const Word& operand) {
    const Expr& expr = library.exprs[id];
    const auto constant = words.as_constant(operand);
    if (expr.is_constant && !constant) return false;
    if (expr.kind == ExprKind::Variable) {
      Word& value = instance.values[expr.index];
      return value.empty() ? !(value = operand).empty() : value == operand;
    }
    if (expr.kind == ExprKind::Literal && constant) {
      if (const auto small = constant->trySExtValue()) bind(expr.index, *small);
      literals.emplace_back(id, operand);
      return true;
    }
    const auto origin = origins.find(operand);
    return expr.kind == ExprKind::Apply && origin != origins.end() && bind(expr, origin->second);
  }
};

} // namespace

std::optional<RuleInstance> match_rule(const Target& target, WordDomain& words, const Origins& origins,
                                       const Rule& rule, const Application& root) {
  const Library& library = target.library;
  Binder binder{library,
                words,
                origins,
                {std::vector(rule.scope.statics.count, unbound), std::vector<Word>(rule.scope.values.count)}};
  RuleInstance& instance = binder.instance;
  if (!binder.bind(library.exprs[rule.pattern], root) || llvm::is_contained(instance.values, Word()))
    return std::nullopt;

  StaticContext statics{library, instance.statics, target.settings()};
  for (const auto& [value, variable] : llvm::zip(instance.statics, library[rule.scope.statics])) {
    if (value == unbound && variable.chosen != no_static) value = statics(variable.chosen);
    if (!contains(library[variable.values], value)) return std::nullopt;
  }
  for (const auto& [pattern, op] : binder.applications)
    if (statics.instantiate(*pattern) != op) return std::nullopt;
  for (const auto& [id, operand] : binder.literals)
    if (operand != Evaluator<WordDomain>(words, statics, rule.scope, {})(id)) return std::nullopt;
  auto is_worth_firing = [&](const SameFacts& facts) {
    return StaticContext{library, instance.statics, target.settings(), &facts}.holds(rule.when);
  };
  if (!statics.holds(rule.requirement) || !(is_worth_firing(SameFacts(false)) || is_worth_firing(SameFacts(true))))
    return std::nullopt;
  return std::move(instance);
}

Word known_bits(ExprKind kind, const Word& word) {
  Word known(word.size(), never);
  const Bit wanted = kind == ExprKind::KnownZero ? never : kind == ExprKind::KnownOne ? always : word.back();
  for (unsigned i = word.size(); i-- > 0;) {
    if (word[i] == wanted)
      known[i] = always;
    else if (kind == ExprKind::KnownSigns)
      break;
  }
  return known;
}

} // namespace egc::validate
