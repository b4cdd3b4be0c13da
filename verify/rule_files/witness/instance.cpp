#include "verify/rule_files/witness/instance.h"

#include "rules/evaluator.h"

#include <llvm/ADT/STLExtras.h>

namespace egc::witness {

using llvm::APInt;
using Operand = Instance::Operand;

namespace {

constexpr unsigned largest_value = 1024, most_mutations = 150;

// Repeats make a value likelier.
constexpr std::int64_t usual_lanes[] = {1, 1, 1, 1, 1, 2, 2, 4, 4, 4, 8, 8, 16, 16, 3, 6, 32};
constexpr std::int64_t usual_sizes[] = {32,  32,  32, 32, 64, 64, 64, 16, 16, 8,  8,
                                        128, 128, 0,  0,  1,  1,  2,  3,  4,  24, 256};

struct AssumedFacts final : MatchFacts {
  std::span<const Operand> operands;

  bool holds(StaticKind fact, unsigned variable) const override {
    const bool is_constant = operands[variable].kind == Operand::Fixed;
    return fact == StaticKind::Unwritten || is_constant ||
           (fact == StaticKind::Uniform && !operands[variable].is_divergent);
  }
};

struct GuardDomain : ConcreteDomain {
  const Library& library;
  std::span<const Operand> operands;
  bool has_proposed = false;

  APInt known(ExprKind what, unsigned variable) const {
    const Operand::Kind kind = operands[variable].kind;
    const APInt& bits = operands[variable].bits;
    const APInt none = APInt::getZero(bits.getBitWidth());
    if (what == ExprKind::KnownSigns) return kind == Operand::Signed ? bits : none;
    if (what == ExprKind::KnownZero) return kind == Operand::Fixed || kind == Operand::Masked ? ~bits : none;
    return kind == Operand::Fixed || kind == Operand::Filled ? bits : none;
  }

  std::optional<APInt> intercept(const Operator& op, std::span<const APInt>) {
    if (library.operations[op.code].kind != Operation::Proposal) return std::nullopt;
    has_proposed = true;
    return APInt::getZero(result_bits(library, op));
  }
};

std::vector<APInt> constants_of(const Instance& instance) {
  std::vector<APInt> constants;
  for (const Operand& operand : instance.operands) constants.push_back(operand.bits);
  return constants;
}

std::int64_t any_static(const Library& library, const Scope& scope, std::span<const std::int64_t> earlier,
                        run::Random& random) {
  const auto set = library[library[scope.statics][earlier.size()].values];
  const bool counts_lanes = llvm::any_of(library[scope.exprs], [&](const Expr& expr) {
    const Static& lanes = library.statics[expr.type.lanes];
    return lanes.kind == StaticKind::Variable && lanes.value == std::ssize(earlier);
  });
  for (unsigned attempt = 0; attempt < 8 && random.percent(92); ++attempt) {
    std::int64_t value = counts_lanes ? random.pick(usual_lanes) : random.pick(usual_sizes);
    if (!counts_lanes && !earlier.empty() && random.percent(30)) {
      const std::uint64_t a = random.pick(earlier), b = random.pick(earlier);
      value = std::int64_t(random.pick({a, a / 2, 2 * a, a - 1, a - b, a + b}));
    }
    if (contains(set, value)) return value;
  }
  const auto [low, high] = random.pick(set);
  return low + random.below(1 + std::min<std::uint64_t>(std::uint64_t(high) - low, 2U << random.below(7)));
}

/// Whether the IR can have a value of this type, and the CPU this instruction or this access.
bool is_possible(const InstanceSearch& search, const StaticContext& value, const Expr& expr) {
  const std::int64_t lanes = value(expr.type.lanes), width = value(expr.type.width);
  if (lanes < 1 || width < 0 || (!expr.is_constant && (lanes > max_lanes || lanes * width > largest_value)))
    return false;
  if (expr.kind != ExprKind::Apply) return true;
  const Library& library = value.library;
  const Operator op = value.instantiate(expr);
  const Operation& operation = library.operations[op.code];
  if (operation.kind == Operation::Instruction)
    return llvm::any_of(library[operation.forms],
                        [&](const Form& form) { return search.target.has(form, op.parameters); });
  const bool is_access = op.code == Load || op.code == Store || library[operation.name].starts_with("atomic.");
  return !is_access || op[1] == 0 || (op[3] < search.pointer_bits.size() && search.pointer_bits[op[3]] == op[1]);
}

/// Changes one operand. A constant may take the value of any constant expression of its size, which solves equations.
void mutate(const InstanceSearch& search, const Rule& rule, Instance& instance, unsigned variable) {
  const Library& library = search.target.library;
  run::Random& random = search.random;
  const StaticContext value{library, instance.statics};
  const TypeExpr type = library[rule.scope.values][variable].type;
  const unsigned lanes = value(type.lanes), width = value(type.width);
  Operand& operand = instance.operands[variable];
  const auto splat = [&](const APInt& lane) { return APInt::getSplat(lanes * width, lane); };
  const unsigned some = random.percent(60) ? std::min(width, random.pick({1U, 4U, 7U, 8U, 15U, 16U, 24U, 31U, 32U}))
                                           : 1 + random.below(width);
  if (operand.kind != Operand::Fixed) {
    const APInt low = splat(APInt::getLowBitsSet(width, some)), signs = splat(APInt::getBitsSetFrom(width, some - 1));
    std::tie(operand.kind, operand.bits) =
        random.pick<std::pair<Operand::Kind, APInt>>({{Operand::Masked, low},
                                                      {Operand::Masked, low},
                                                      {Operand::Masked, ~low},
                                                      {Operand::Signed, signs},
                                                      {Operand::Signed, signs},
                                                      {Operand::Free, low},
                                                      {Operand::Masked, search.any_constant(lanes, width)},
                                                      {Operand::Filled, search.any_constant(lanes, width)}});
    return;
  }
  const ExprId other = rule.scope.exprs.first + random.below(rule.scope.exprs.count);
  if (!library.exprs[other].is_constant || value.bits(library.exprs[other].type) != lanes * width) {
    operand.bits = search.any_constant(lanes, width);
    return;
  }
  const APInt found = search.evaluate(rule.scope, instance, other), one = splat(APInt(width, 1));
  operand.bits = random.pick({found, found, found, ~found, -found, found + one, found - one});
}

/// How many guards hold before the first that does not. Only a compile can tell for those that read a proposal.
unsigned guards_met(const InstanceSearch& search, const Rule& rule, const Instance& instance) {
  const Library& library = search.target.library;
  GuardDomain domain{{.float_mode = search.float_mode}, library, instance.operands};
  const std::vector<APInt> constants = constants_of(instance);
  Evaluator value(domain, {library, instance.statics}, rule.scope, constants);
  const auto guards = library[rule.guards];
  return llvm::find_if(guards,
                       [&](ExprId guard) {
                         return library.exprs[guard].is_constant && !value(guard).isAllOnes() && !domain.has_proposed;
                       }) -
         guards.begin();
}

} // namespace

std::optional<Instance> InstanceSearch::choose_types(const Rule& rule, std::span<const std::int64_t> given) const {
  const Library& library = target.library;
  Instance instance{std::vector<std::int64_t>(rule.scope.statics.count)};
  AssumedFacts facts;
  const StaticContext value{library, instance.statics, target.settings(), &facts};
  for (const auto [i, variable] : llvm::enumerate(library[rule.scope.statics])) {
    instance.statics[i] = variable.chosen != no_static ? value(variable.chosen)
                          : i < given.size() && given[i] >= 0
                              ? given[i]
                              : any_static(library, rule.scope, std::span(instance.statics).first(i), random);
    if (!contains(library[variable.values], instance.statics[i])) return std::nullopt;
  }
  const unsigned divergence = is_kernel ? random.pick({0, 50, 100}) : 0;
  for (const ValueVariable& variable : library[rule.scope.values])
    instance.operands.push_back({.kind = variable.is_constant || random.percent(4) ? Operand::Fixed : Operand::Free,
                                 .is_divergent = random.percent(divergence)});
  facts.operands = instance.operands;
  if (!value.holds(rule.requirement) || !value.holds(rule.when) ||
      !llvm::all_of(library[rule.scope.exprs], [&](const Expr& expr) { return is_possible(*this, value, expr); }))
    return std::nullopt;
  for (const auto [variable, operand] : llvm::zip(library[rule.scope.values], instance.operands)) {
    if (value.bits(variable.type) == 0)
      operand = {.is_given = true};
    else
      operand.bits = any_constant(value(variable.type.lanes), value(variable.type.width));
  }
  return instance;
}

bool InstanceSearch::meet_guards(const Rule& rule, Instance& instance) const {
  std::vector<unsigned> open;
  for (const auto [i, variable] : llvm::enumerate(target.library[rule.scope.values])) {
    const auto asks_about = [&, i = i](const Expr& expr) { return expr.kind > ExprKind::Apply && expr.index == i; };
    const bool matters = variable.is_constant || llvm::any_of(target.library[rule.scope.exprs], asks_about);
    if (matters && !instance.operands[i].is_given) open.push_back(i);
  }
  unsigned met = guards_met(*this, rule, instance);
  for (unsigned step = 0; step < most_mutations && met < rule.guards.count && !open.empty(); ++step) {
    Instance next = instance;
    mutate(*this, rule, next, random.pick(open));
    const unsigned now_met = guards_met(*this, rule, next);
    if (now_met < met && random.percent(90)) continue;
    met = now_met;
    instance = std::move(next);
  }
  return met == rule.guards.count;
}

APInt InstanceSearch::evaluate(const Scope& scope, const Instance& instance, ExprId constant) const {
  GuardDomain domain{{.float_mode = float_mode}, target.library, instance.operands};
  const std::vector<APInt> constants = constants_of(instance);
  return Evaluator(domain, {target.library, instance.statics}, scope, constants)(constant);
}

APInt InstanceSearch::any_constant(unsigned lanes, unsigned width) const {
  const unsigned style = random.below(8);
  const auto lane = [&] {
    if (style == 0 && (width == 16 || width == 32 || width == 64))
      return encode_float(random.pick({0.0, 1.0, -1.0, 0.5, 2.0, 4.0, 3.0, -0.0}), width);
    if (style == 1) return APInt::getOneBitSet(width, random.below(width));
    if (style == 2) return APInt::getLowBitsSet(width, random.below(width + 1));
    if (style == 3) return APInt(64, random.below(width + 1)).zextOrTrunc(width);
    return style == 4 ? APInt(64, random.below(24) - 8LL).sextOrTrunc(width) : random.edge(width);
  };
  APInt value = APInt::getSplat(lanes * width, lane());
  if (random.percent(30))
    for (unsigned i = 0; i < lanes; ++i) value.insertBits(lane(), i * width);
  return value;
}

} // namespace egc::witness
