#include "verify/validate/implementations.h"

#include <llvm/Support/SaveAndRestore.h>

namespace egc::validate {

namespace {

constexpr unsigned max_depth = 12;

Word nothing_open(const Word& value) {
  return Word(value.size(), never);
}

} // namespace

/// The words, with all junk bits the same. If it has an owner, the operations in an expression are implemented in turn.
class Implementations::Nested : public run::Settled<WordDomain> {
public:
  Nested(Implementations& owner, bool junk_bit, std::span<const Word> variables = {})
      : Settled{owner.words_, junk_bit}, owner_(owner), variables_(variables), aligns_(!variables.empty()) {}

  std::optional<Word> intercept(const Operator& op, std::span<const Word> operands) {
    if (owner_.library_.operations[op.code].kind == Operation::Proposal) return proposed(op, operands);
    const bool has_one_result = owner_.library_.operations[op.code].results.count <= 1;
    if (has_strayed)
      return has_one_result ? std::optional(Word(result_bits(owner_.library_, op), never)) : std::nullopt;
    if (!owner_.is_hard(op, operands) && !(aligns_ && owner_.is_open(op))) {
      if (!aligns_) return std::nullopt;
      const Word value = apply_operation<Settled>(owner_.library_, *this, op, operands)[0];
      has_strayed = owner_.fit(value, operands).missing > 0;
      if (!has_one_result) return std::nullopt;
      return has_strayed ? value : owner_.code_.align(value, operands);
    }
    Way way = owner_.implement(op, operands);
    assumed.merge(way.assumed);
    has_strayed = aligns_ && owner_.fit(way.value.bits, operands).missing > 0;
    // What the inner operation leaves open is this one's junk too.
    return domain.binary(Xor, way.value.bits, junk_bit ? way.value.open : nothing_open(way.value.open));
  }
  Word known(ExprKind kind, unsigned variable) const { return known_bits(kind, variables_[variable]); }

  std::set<std::string_view> assumed;
  bool has_strayed = false; // A replacement has a box that the code lacks. The rest of it is not computed.

private:
  Word proposed(const Operator& op, std::span<const Word> operands) {
    llvm::SmallVector<llvm::APInt, 4> constants;
    for (const Word& operand : operands)
      if (const auto constant = domain.as_constant(operand)) constants.push_back(*constant);
    const auto value = constants.size() == operands.size() ? owner_.target_.propose(op, constants) : std::nullopt;
    has_strayed |= !value;
    return domain.constant(value.value_or(llvm::APInt::getZero(result_bits(owner_.library_, op))));
  }

  Implementations& owner_;
  std::span<const Word> variables_;
  bool aligns_; // Only a rule's replacement is likely to be in the code, step by step.
};

Implementations::Implementations(const Target& target, WordDomain& words, const CutPoints& cut_points, CodeWords code)
    : target_(target), library_(target.library), words_(words), cut_points_(cut_points), code_(std::move(code)) {}

bool Implementations::is_hard(const Operator& op, std::span<const Word> operands) {
  if (library_.operations[op.code].kind == Operation::Instruction) return false;
  const unsigned before = words_.hard_operations;
  run::Settled<WordDomain> plain{words_, false};
  apply_operation(library_, plain, op, operands);
  return words_.hard_operations != before;
}

bool Implementations::is_open(const Operator& op) const {
  const Operation& operation = library_.operations[op.code];
  return operation.kind == Operation::Defined && library_[operation.results][0].unspecified;
}

bool Implementations::is_lane_wise(const Operator& op, std::size_t operands) const {
  if (op.code < primitive_count) return true;
  auto has_first_as_lanes = [&](TypeExpr type) {
    return library_.statics[type.lanes].kind == StaticKind::Variable && library_.statics[type.lanes].value == 0;
  };
  const Operation& operation = library_.operations[op.code];
  return has_first_as_lanes(library_[operation.results][0].type) &&
         llvm::all_of(library_[operation.scope.values].first(operands),
                      [&](const ValueVariable& value) { return has_first_as_lanes(value.type); });
}

Implementations::Fit Implementations::fit(const Word& value, std::span<const Word> operands) const {
  llvm::DenseSet<unsigned> given;
  for (const Word& operand : operands)
    for (const Bit bit : operand) given.insert(gate_of(bit));
  Fit fit;
  llvm::DenseSet<unsigned> boxes;
  words_.circuit.cone(value, [&](unsigned number) {
    if (given.contains(number)) return true;
    const Gate& gate = words_.circuit.gate(number);
    if (gate.kind == Gate::Output && boxes.insert(gate.in[0]).second)
      ++(cut_points_.is_led(number) ? fit.shared : fit.missing);
    fit.foreign += !code_.has(number);
    ++fit.gates;
    return false;
  });
  return fit;
}

/// Where the junk picks one of two computations, as in `fmuladd`, the code must make the same one on all inputs.
Implementations::Way Implementations::by_meaning(const Operator& op, std::span<const Word> operands) {
  // A division is open only where it is undefined, so the total one will do, and its result is a box that code can
  // share.
  for (const Primitive code : {UDiv, SDiv, URem, SRem})
    if (library_[library_.operations[op.code].name] == std::string(describe(code).name) + ".any")
      return implement({code, op.parameters}, operands);
  auto evaluate = [&](bool junk_bit) {
    Nested nested(*this, junk_bit);
    const Word value = apply_operation(library_, nested, op, operands)[0];
    return Way{{value, nothing_open(value)}, std::move(nested.assumed)};
  };
  Way first = evaluate(false);
  if (!is_open(op)) return first;
  Way second = evaluate(true);
  const Fit first_fit = fit(first.value.bits, operands), second_fit = fit(second.value.bits, operands);
  if (first_fit.missing != second_fit.missing || first_fit.shared != second_fit.shared)
    return first_fit.rank() <= second_fit.rank() ? first : second;
  first.value.open = words_.binary(Xor, first.value.bits, second.value.bits);
  return first;
}

std::optional<Implementations::Way> Implementations::by_rule(const Rule& rule, const Operator& op,
                                                             std::span<const Word> operands) {
  const std::optional<RuleInstance> instance =
      match_rule(target_, words_, origins_, rule, {op, {operands.begin(), operands.end()}});
  if (!instance) return std::nullopt;
  Nested nested(*this, false, instance->values);
  Evaluator<Nested> evaluate(nested, {library_, instance->statics, target_.settings()}, rule.scope, instance->values);
  for (const ExprId guard : library_[rule.guards])
    if (const auto holds = words_.as_constant(evaluate(guard)); !holds || !holds->isAllOnes()) return std::nullopt;
  const llvm::SaveAndRestore inside(is_in_assumed_, is_in_assumed_ || rule.is_assumed);
  const Word value = evaluate(rule.replacement);
  if (nested.has_strayed) return std::nullopt;
  if (rule.is_assumed) nested.assumed.insert(library_[rule.name]);
  return Way{{value, nothing_open(value)}, std::move(nested.assumed)};
}

Implementations::Way Implementations::best_way(const Operator& op, std::span<const Word> operands) {
  Way best = by_meaning(op, operands);
  Fit best_fit = fit(best.value.bits, operands);
  const bool is_in_code = best_fit.missing == 0, is_settled = best.value.open == nothing_open(best.value.open);
  for (const Rule& rule : library_.rules) {
    if (library_.exprs[rule.pattern].op != op.code || rule.kind == RuleKind::Define || depth_ > max_depth) continue;
    // The meaning of an instruction in an assumed sequence may name the very result that the sequence is after.
    if (is_in_code && is_settled && (!rule.is_assumed || is_in_assumed_)) continue;
    const std::optional<Way> way = by_rule(rule, op, operands);
    if (!way) continue;
    const Fit way_fit = fit(way->value.bits, operands);
    if (way_fit.foreign == 0) return *way;
    if (way_fit.missing > 0 || (way_fit.shared == 0 && 2 * way_fit.foreign > way_fit.gates)) continue;
    // What is left open serves any code, so it is given up only for more of the code's boxes.
    if (is_in_code ? way_fit.shared > best_fit.shared : way_fit.rank() < best_fit.rank()) {
      best = *way;
      best_fit = way_fit;
    }
  }
  return best;
}

std::vector<Application> Implementations::by_lanes(const Operator& op, std::span<const Word> operands) const {
  const unsigned count = is_lane_wise(op, operands.size()) ? op[0] : 1;
  std::vector<Application> lanes(count, {op});
  for (unsigned lane = 0; lane < count; ++lane) {
    if (count > 1) lanes[lane].op.parameters[0] = 1;
    for (const Word& operand : operands)
      lanes[lane].operands.push_back(WordDomain::slice(operand, lane * operand.size() / count, operand.size() / count));
  }
  return lanes;
}

void Implementations::note_origins(const Operator& op, std::span<const Word> operands) {
  run::Settled<WordDomain> plain{words_, false};
  for (const Application& lane : by_lanes(op, operands))
    origins_[apply_operation(library_, plain, lane.op, lane.operands)[0]] = lane;
}

Implementations::Way Implementations::implement(const Operator& op, std::span<const Word> operands) {
  if (const std::vector<Application> lanes = by_lanes(op, operands); lanes.size() > 1) {
    Way whole;
    for (const Application& lane : lanes) {
      Way way = implement(lane.op, lane.operands);
      llvm::append_range(whole.value.bits, way.value.bits);
      llvm::append_range(whole.value.open, way.value.open);
      whole.assumed.merge(way.assumed);
    }
    return whole;
  }
  const auto [entry, is_new] =
      ways_.try_emplace({is_in_assumed_, op.code, op.parameters, {operands.begin(), operands.end()}});
  if (!is_new) return entry->second ? *entry->second : by_meaning(op, operands);
  ++depth_;
  entry->second = best_way(op, operands);
  --depth_;
  return *entry->second;
}

std::optional<run::Tracked<Word>> Implementations::find(const Operator& op, std::span<const Word> operands) {
  if (op.code >= primitive_count && !is_open(op)) note_origins(op, operands);
  if (!is_hard(op, operands)) return std::nullopt;
  Way way = implement(op, operands);
  assumed.merge(way.assumed);
  return way.value;
}

} // namespace egc::validate
