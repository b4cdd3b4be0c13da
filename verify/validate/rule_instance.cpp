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

} // namespace

std::optional<RuleInstance> match_rule(const Target& target, WordDomain& words, const Rule& rule, const Operator& op,
                                       std::span<const Word> operands) {
  constexpr std::int64_t unbound = std::numeric_limits<std::int64_t>::min();
  const Library& library = target.library;
  const Expr& pattern = library.exprs[rule.pattern];
  RuleInstance instance{std::vector(rule.scope.statics.count, unbound), std::vector<Word>(rule.scope.values.count)};
  for (unsigned i = 0; i < pattern.parameters.size() && pattern.parameters[i] != no_static; ++i)
    if (const Static& parameter = library.statics[pattern.parameters[i]]; parameter.kind == StaticKind::Variable)
      instance.statics[parameter.value] = op[i];

  StaticContext statics{library, instance.statics, target.settings()};
  for (const auto& [value, variable] : llvm::zip(instance.statics, library[rule.scope.statics])) {
    if (value == unbound && variable.chosen != no_static) value = statics(variable.chosen);
    if (!contains(library[variable.values], value)) return std::nullopt;
  }
  if (pattern.index != 0 || statics.instantiate(pattern) != op || !statics.holds(rule.requirement)) return std::nullopt;
  const SameFacts no(false), yes(true);
  if (llvm::none_of(std::array{&no, &yes}, [&](const MatchFacts* facts) {
        statics.facts = facts;
        return statics.holds(rule.when);
      }))
    return std::nullopt;

  for (const auto& [id, operand] : llvm::zip_equal(library[pattern.operands], operands)) {
    const Expr& expr = library.exprs[id];
    if (expr.kind == ExprKind::Literal) {
      if (operand != Evaluator<WordDomain>(words, statics, rule.scope, {})(id)) return std::nullopt;
      continue;
    }
    if (expr.kind != ExprKind::Variable || (expr.is_constant && !words.as_constant(operand))) return std::nullopt;
    Word& value = instance.values[expr.index];
    if (!value.empty() && value != operand) return std::nullopt;
    value = operand;
  }
  if (llvm::is_contained(instance.values, Word())) return std::nullopt;
  return instance;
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
