#include "isel/saturate/tries.h"

#include "rules/statics.h"

namespace egc {

using egraph::MatchStep;

Tries::Tries(const Target& target)
    : library_(target.library), settings_(target.settings()), roots_(library_[library_.directory.match_roots]),
      status_(library_.rules.size()), steps_(1) {}

/// Copies a step and its later siblings, without those that lead to no rule that could match.
std::uint32_t Tries::copy_useful(std::uint32_t first, std::uint64_t payload, bool is_root) {
  llvm::SmallVector<MatchStep, 8> kept;
  for (std::uint32_t index = first; index != MatchStep::none; index = library_.match_steps[index].sibling) {
    MatchStep step = library_.match_steps[index];
    if (is_root && (payload & step.mask) != step.value) continue;
    step.child = copy_useful(step.child, payload, false);
    if (step.kind == MatchStep::Yield ? can_match(step.value, payload) : step.child != MatchStep::none)
      kept.push_back(step);
  }
  if (kept.empty()) return MatchStep::none;
  for (MatchStep& step : kept) {
    step.sibling = &step == &kept.back() ? MatchStep::none : steps_.size() + 1;
    steps_.push_back(step);
  }
  return steps_.size() - kept.size();
}

/// Takes the bindings that need only the root's parameters.
bool Tries::can_match(std::uint32_t id, std::uint64_t payload) {
  if (!is_enabled(id)) return false;
  const Rule& rule = library_.rules[id];
  const auto variables = library_[rule.scope.statics];
  Known known;
  const StaticContext value{library_, known.values, settings_};
  const auto bind = [&](unsigned variable, std::int64_t to) {
    known.values[variable] = to;
    known.variables |= 1U << variable;
    return contains(library_[variables[variable].values], to);
  };
  for (const Binding& step : library_[library_.rule_bindings[id]]) {
    const std::uint16_t parameter = payload >> 16 * step.position;
    if (step.kind == Binding::Choose) {
      const StaticId chosen = variables[step.target].chosen;
      if (is_known(chosen, known) && !bind(step.target, value(chosen))) return false;
    } else if (step.source == 0 && step.kind == Binding::Parameter) {
      if (!bind(step.target, parameter)) return false;
    } else if (step.source == 0 && step.kind == Binding::CheckParameter) {
      if (is_known(step.target, known) && value(step.target) != parameter) return false;
    }
  }
  return can_hold(rule.requirement, known) && can_hold(rule.when, known);
}

bool Tries::is_known(StaticId id, const Known& known) const {
  if (id == no_static) return true;
  const Static& expr = library_.statics[id];
  if (expr.kind == StaticKind::Variable) return (known.variables >> expr.value & 1) != 0;
  return expr.kind < StaticKind::Uniform && is_known(expr.a, known) && is_known(expr.b, known) &&
         is_known(expr.c, known);
}

/// False if what is known refutes a condition.
bool Tries::can_hold(StaticId condition, const Known& known) const {
  if (condition == no_static) return true;
  const Static& expr = library_.statics[condition];
  if (expr.kind == StaticKind::Both) return can_hold(expr.a, known) && can_hold(expr.b, known);
  return !is_known(condition, known) || StaticContext{library_, known.values, settings_}.holds(condition);
}

bool Tries::is_enabled(std::uint32_t id) {
  if (status_[id] == Status::Unknown) {
    const Rule& rule = library_.rules[id];
    const auto is_available = [&](const Expr& expr) {
      if (expr.kind != ExprKind::Apply || library_.operations[expr.op].kind != Operation::Instruction) return true;
      return std::ranges::any_of(library_[library_.operations[expr.op].forms],
                                 [&](const Form& form) { return !form.late && can_hold(form.when, {}); });
    };
    const bool enabled = can_hold(rule.when, {}) && std::ranges::all_of(library_[rule.scope.exprs], is_available);
    const bool has_proposals =
        std::ranges::any_of(library_[rule.scope.exprs], [&](const Expr& expr) { return is_proposal(library_, expr); });
    status_[id] = !enabled ? Status::Disabled : has_proposals ? Status::HasProposals : Status::Enabled;
  }
  return status_[id] != Status::Disabled;
}

} // namespace egc
