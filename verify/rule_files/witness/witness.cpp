#include "verify/rule_files/witness/witness.h"

#include "core/error.h"
#include "verify/rule_files/witness/instance.h"
#include "verify/rule_files/witness/spelling.h"
#include "verify/rule_files/witness/writer.h"

#include <llvm/ADT/STLExtras.h>

#include <map>

namespace egc::witness {

using llvm::APInt;
using Operand = Instance::Operand;

namespace {

constexpr unsigned most_terms = 120, deepest_detour = 4, tries_for_types = 40;

/// The terms for the expressions of one rule or operation.
struct Frame {
  const Scope& scope;
  Instance instance;
  std::vector<const Term*> variables;
  std::map<ExprId, const Term*> built{};
};

/// Builds a pattern from what the IR has. An operation that only rules make is reached by a detour: through the pattern
/// of a rule that makes it, or through its meaning.
class Builder {
public:
  Builder(const InstanceSearch& search) : search_(search), library_(search.target.library), random_(search.random) {}

  const Term* pattern(const Rule& rule, Instance instance, std::vector<const Term*> given = {}, unsigned depth = 0) {
    given.resize(rule.scope.values.count);
    Frame frame{rule.scope, std::move(instance), std::move(given)};
    return build(frame, rule.pattern, depth, depth == 0);
  }

  /// Some rules pay only for a certain user of their value.
  const Term* with_user(const Term* value) {
    const unsigned bits = value->bits(), lanes = value->lanes, width = value->width;
    if (bits == 0 || is_branch(library_, value->op.code) || random_.percent(50)) return value;
    if (bits == 1 && random_.percent(25))
      if (const auto branch = library_.find_operation("branch")) return terms_.add({Operator(*branch), 1, 1, {value}});
    if (bits == 1 || (width == 1 && lanes <= 16) || (bits <= 4 && random_.percent(80))) {
      const unsigned wide = bits == 1 ? random_.pick({32U, 32U, 64U}) : 128 / std::bit_ceil(bits);
      if (random_.percent(50)) return cast(random_.pick({ZExt, SExt}), value, bits, wide);
      return apply(Select, bits, wide, {value, terms_.argument(bits, wide), terms_.argument(bits, wide)});
    }
    switch (random_.below(5)) {
    case 0: return cast(Slice, value, lanes, std::max(1U, width / random_.pick({2U, 2U, 4U})));
    case 1: return width <= 32 ? cast(random_.pick({ZExt, SExt}), value, lanes, 2 * width) : value;
    case 2: return width <= 64 ? apply(Add, lanes, width, {value, terms_.argument(lanes, width)}) : value;
    case 3: return width <= 64 ? comparison(lanes, width, value) : value;
    default: return access(Store, bits, {value});
    }
  }

private:
  const Term* apply(Opcode code, unsigned lanes, unsigned width, std::vector<const Term*> operands) {
    return terms_.add({Operator(code, lanes, width), lanes, width, std::move(operands)});
  }

  const Term* cast(Opcode code, const Term* value, unsigned lanes, unsigned width) {
    return terms_.add({Operator(code, lanes, value->bits() / lanes, width), lanes, width, {value}});
  }

  const Term* comparison(unsigned lanes, unsigned width, const Term* left) {
    const Opcode code = width >= 32 && random_.percent(15) ? FLt : random_.pick({Eq, Ne, Ult, Slt, Slt, Ule});
    const Term* right = random_.percent(70) ? terms_.argument(lanes, width) : terms_.constant(APInt(lanes * width, 0));
    return terms_.add({Operator(code, lanes, width), lanes, 1, {left, right}});
  }

  const Term* access(Opcode code, unsigned bits, std::vector<const Term*> operands) {
    const unsigned space = search_.pointer_bits[1] != 0 ? 1 : 0, pointer = search_.pointer_bits[space];
    operands.insert(operands.begin(), {terms_.argument(1, 0), terms_.argument(1, pointer)});
    return terms_.add({Operator(code, bits, pointer, 16, space), 1, code == Load ? bits : 0, std::move(operands)});
  }

  const Term* input(unsigned lanes, unsigned width) {
    if (width == 1 && lanes <= 16 && random_.percent(70)) {
      const unsigned compared = lanes == 1 ? random_.pick({32U, 32U, 64U}) : 128 / std::bit_ceil(lanes);
      return comparison(lanes, compared, terms_.argument(lanes, compared));
    }
    if (width >= 8 && width <= 64 && random_.percent(6))
      return apply(Add, lanes, width, {terms_.argument(lanes, width), terms_.argument(lanes, width)});
    return width >= 8 && random_.percent(8) ? access(Load, lanes * width, {}) : terms_.argument(lanes, width);
  }

  const Term* operand(const Operand& wanted, unsigned lanes, unsigned width) {
    if (wanted.kind == Operand::Fixed) return terms_.constant(wanted.bits);
    terms_.are_divergent = wanted.is_divergent;
    if (wanted.kind == Operand::Free) return input(lanes, width);
    const APInt lane = wanted.bits.trunc(width);
    if (wanted.kind == Operand::Signed) return cast(SExt, input(lanes, lane.countr_zero() + 1), lanes, width);
    if (wanted.kind == Operand::Masked && lane.isMask() && wanted.bits.isSplat(width) && random_.percent(40))
      return cast(ZExt, input(lanes, lane.countr_one()), lanes, width);
    return apply(wanted.kind == Operand::Masked ? And : Or, lanes, width,
                 {input(lanes, width), terms_.constant(wanted.bits)});
  }

  const Term* build(Frame& frame, ExprId id, unsigned depth, bool is_root = false) {
    const Expr& expr = library_.exprs[id];
    const StaticContext value{library_, frame.instance.statics};
    const unsigned lanes = value(expr.type.lanes), width = value(expr.type.width);
    const Term*& built = expr.kind == ExprKind::Variable ? frame.variables[expr.index] : frame.built[id];
    if (built != nullptr) return built;
    if (terms_.size() > most_terms || depth > deepest_detour) throw Error("the witness grows too large");
    if (expr.kind == ExprKind::Variable) return built = operand(frame.instance.operands[expr.index], lanes, width);
    if (expr.is_constant) return built = terms_.constant(search_.evaluate(frame.scope, frame.instance, id));

    Term term{value.instantiate(expr), lanes, width};
    for (const ExprId each : library_[expr.operands]) term.operands.push_back(build(frame, each, depth));
    const Opcode code = term.op.code;
    const bool moves_bits = code == Slice || code == Concat || code == AnyExt;
    if (depth == 0 && is_root && is_branch(library_, code)) return terms_.add(std::move(term));
    const bool is_in_ir = moves_bits || code == Load || code == Store || code == Undef || spelling_of(library_, code);
    if (random_.percent(!is_in_ir ? 70 : moves_bits ? 20 : 4) && (built = by_rule(term, depth, is_root))) return built;
    if (!is_in_ir) return built = by_meaning(term, expr.index, depth);
    // A rule's shift is defined for every amount, which the IR's is not.
    if (code >= Shl && code <= AShr && term.operands[1]->op.code == Argument && random_.percent(60))
      term.operands[1] = apply(And, lanes, width, {term.operands[1], splat(lanes, width, width - 1)});
    return built = terms_.add(std::move(term));
  }

  const Term* splat(unsigned lanes, unsigned width, unsigned value) {
    return terms_.constant(APInt::getSplat(lanes * width, APInt(width, value)));
  }

  const Term* by_meaning(const Term& term, unsigned result, unsigned depth) {
    if (term.op.code < primitive_count || (term.bits() == 0 && term.operands.size() == 1))
      throw Error("the IR has no such operation");
    const Operation& operation = library_.operations[term.op.code];
    Frame frame{operation.scope, {{term.op.parameters.begin(), term.op.parameters.end()}}, term.operands};
    for (const auto [variable, given] : llvm::zip(library_[operation.scope.values], term.operands)) {
      if (variable.is_constant && given->op.code != Constant) throw Error("an operand must be constant");
      frame.instance.operands.push_back({Operand::Fixed, given->value});
    }
    return build(frame, library_[operation.results][result].meaning, depth + 1);
  }

  /// The pattern of a rule whose replacement is the term or, for the root of the witness, has it anywhere.
  const Term* by_rule(const Term& term, unsigned depth, bool is_root) {
    std::vector<std::pair<const Rule*, const Expr*>> makers;
    for (const Rule& rule : library_.rules) {
      if (rule.kind == RuleKind::Select || library_.exprs[rule.pattern].op == term.op.code) continue;
      for (ExprId id = is_root ? rule.pattern + 1 : rule.replacement; id <= rule.replacement; ++id)
        if (const Expr& expr = library_.exprs[id]; expr.kind == ExprKind::Apply && expr.op == term.op.code)
          makers.emplace_back(&rule, &expr);
    }
    for (unsigned attempt = 0; attempt < tries_for_types && !makers.empty(); ++attempt) {
      const auto [rule, made] = random_.pick(makers);
      if (const Term* found = by_maker(term, *rule, *made, depth)) return found;
    }
    return nullptr;
  }

  const Term* by_maker(const Term& term, const Rule& rule, const Expr& made, unsigned depth) {
    std::vector<std::int64_t> types(rule.scope.statics.count, -1);
    for (const auto [id, parameter] : llvm::zip(made.parameters, term.op.parameters))
      if (id != no_static && library_.statics[id].kind == StaticKind::Variable)
        types[library_.statics[id].value] = parameter;
    std::optional<Instance> instance = search_.choose_types(rule, types);
    if (!instance || StaticContext{library_, instance->statics}.instantiate(made) != term.op) return nullptr;
    std::vector<const Term*> given(rule.scope.values.count);
    for (const auto [id, wanted] : llvm::zip(library_[made.operands], term.operands)) {
      const Expr& expr = library_.exprs[id];
      if (expr.kind != ExprKind::Variable || wanted->op.code == Argument) continue;
      const bool is_constant = wanted->op.code == Constant;
      if (expr.is_constant && !is_constant) return nullptr;
      given[expr.index] = wanted;
      Operand& slot = instance->operands[expr.index];
      slot = {is_constant ? Operand::Fixed : Operand::Free, is_constant ? wanted->value : slot.bits, true};
    }
    if (!search_.meet_guards(rule, *instance)) return nullptr;
    // An argument may stand twice in the pattern, so it stays where the guards ask nothing of it.
    for (const auto [id, wanted] : llvm::zip(library_[made.operands], term.operands))
      if (const Expr& expr = library_.exprs[id];
          expr.kind == ExprKind::Variable && instance->operands[expr.index].kind == Operand::Free)
        given[expr.index] = wanted;
    return pattern(rule, std::move(*instance), std::move(given), depth + 1);
  }

  const InstanceSearch& search_;
  const Library& library_;
  run::Random& random_;
  Terms terms_;
};

/// Whether its vectors fill one register, as those of most rules for vectors must to be selected.
bool has_native_types(const Rule& rule, const Instance& instance, const Target& target) {
  const StaticContext value{target.library, instance.statics};
  unsigned longest = 0;
  for (const Expr& expr : target.library[rule.scope.exprs])
    if (value(expr.type.lanes) > 1) longest = std::max(longest, value.bits(expr.type));
  return longest == 0 || longest == target.setting("vector_bits");
}

} // namespace

std::optional<std::string> derive(const Rule& rule, const Cpu& cpu, run::Random& random) {
  const bool is_kernel = !cpu.work_item.empty();
  const bool flushes = is_kernel && random.percent(25), is_native = random.percent(60);
  const InstanceSearch search{cpu.target, cpu.pointer_bits, is_kernel, {flushes, flushes}, random};
  for (unsigned attempt = 0; attempt < tries_for_types; ++attempt) {
    std::optional<Instance> instance = search.choose_types(rule);
    if (!instance || (is_native && !has_native_types(rule, *instance, cpu.target))) continue;
    if (!search.meet_guards(rule, *instance)) break;
    try {
      Builder builder(search);
      const Term* result = builder.with_user(builder.pattern(rule, std::move(*instance)));
      return write_function(cpu.target.library, *result, {cpu.work_item, flushes}, random);
    } catch (const Error&) {
      break;
    }
  }
  return std::nullopt;
}

} // namespace egc::witness
