#include "isel/bit_facts.h"

#include "core/magnitude.h"
#include "isel/value_graph.h"
#include "rules/evaluator.h"

namespace egc {

namespace {

// Longer meanings cost time, and seldom say anything.
constexpr unsigned longest_meaning = 10;

std::uint64_t possible(Bits128 ruled_out, unsigned bits) {
  return ~std::uint64_t(ruled_out) & llvm::maskTrailingOnes<std::uint64_t>(bits);
}

bool has_magnitude(const BitFacts& value) {
  return value.bits != 0 && value.bits <= max_magnitude_bits;
}

/// Leading bits that are known to be equal are copies of the sign too.
unsigned least_magnitude(const BitFacts& value) {
  const auto length = [&](Bits128 known) { return unsigned(std::bit_width(possible(known, value.bits))); };
  return std::min({value.magnitude, value.bits - 1, length(value.known.zero), length(value.known.one)});
}

BitFacts of_primitive(const Operator& op, std::span<const BitFacts> operands) {
  std::array<KnownBits, egraph::max_arity> known;
  std::ranges::transform(operands, known.begin(), &BitFacts::known);
  if (op.code >= Argument) return {};
  BitFacts result{known_bits(op, {known.data(), operands.size()}), result_bits(op)};

  const auto code = Primitive(op.code);
  const bool has_lanes = code != Concat && describe(code).shape != Shape::Bitwise && op[0] != 1;
  if (has_lanes || !llvm::is_contained(magnitude_primitives, code) || !has_magnitude(result) ||
      !std::ranges::all_of(operands, has_magnitude))
    return result;
  const BitFacts &first = operands[code == Select ? 1 : 0], &second = operands.back();
  const auto amount = [](std::uint64_t bound) { return unsigned(std::min<std::uint64_t>(bound, max_magnitude_bits)); };
  const unsigned magnitude =
      magnitude_of<unsigned>(code, {least_magnitude(first), least_magnitude(second), op[code == Slice ? 3 : 0],
                                    amount(second.known.one), amount(possible(second.known.zero, second.bits))});
  if (magnitude < result.bits - 1) result.magnitude = magnitude;
  return result;
}

BitFacts of_meaning(const Library& library, const Operator& op, std::span<const BitFacts> operands) {
  const Operation& operation = library.operations[op.code];
  const auto variables = static_variables(op);
  const StaticContext statics{library, variables};
  const ExprId first = operation.scope.exprs.first;
  llvm::SmallVector<BitFacts, longest_meaning> values;
  for (const Expr& expr : library[operation.scope.exprs]) {
    if (expr.kind == ExprKind::Variable) {
      values.push_back(operands[expr.index]);
    } else if (expr.kind == ExprKind::Literal) {
      values.push_back(
          bit_facts(splat_literal(statics(expr.index), statics(expr.type.lanes), statics(expr.type.width))));
    } else {
      llvm::SmallVector<BitFacts, egraph::max_arity> inputs;
      for (const ExprId operand : library[expr.operands]) inputs.push_back(values[operand - first]);
      values.push_back(bit_facts(library, statics.instantiate(expr), inputs));
    }
  }
  return values[library[operation.results][0].meaning - first];
}

} // namespace

BitFacts bit_facts(const llvm::APInt& constant) {
  return {{low_128(~constant), low_128(constant)}, constant.getBitWidth()};
}

BitFacts bit_facts(const Library& library, const Operator& op, std::span<const BitFacts> operands) {
  if (op.code < primitive_count) return of_primitive(op, operands);
  const Operation& operation = library.operations[op.code];
  const bool is_worth_following = operation.kind == Operation::Defined &&
                                  operation.scope.exprs.count <= longest_meaning &&
                                  !library[operation.results][0].unspecified;
  if (is_worth_following) return of_meaning(library, op, operands);
  return {.bits = operation.kind == Operation::Defined ? result_bits(library, op) : 0};
}

llvm::APInt known_signs(const BitFacts& facts) {
  return llvm::APInt::getBitsSetFrom(facts.bits, has_magnitude(facts) ? least_magnitude(facts) : facts.bits - 1);
}

} // namespace egc
