#include "isel/bit_facts.h"

#include "isel/value_graph.h"
#include "rules/evaluator.h"

namespace egc {

namespace {

// Longer meanings cost time, and seldom say anything.
constexpr unsigned longest_meaning = 10;

KnownBits of_meaning(const Library& library, const Operator& op, std::span<const KnownBits> operands) {
  const Operation& operation = library.operations[op.code];
  const auto variables = static_variables(op);
  const StaticContext statics{library, variables};
  const ExprId first = operation.scope.exprs.first;
  llvm::SmallVector<KnownBits, longest_meaning> values;
  for (const Expr& expr : library[operation.scope.exprs]) {
    if (expr.kind == ExprKind::Variable) {
      values.push_back(operands[expr.index]);
    } else if (expr.kind == ExprKind::Literal) {
      values.push_back(
          bit_facts(splat_literal(statics(expr.index), statics(expr.type.lanes), statics(expr.type.width))));
    } else {
      llvm::SmallVector<KnownBits, egraph::max_arity> inputs;
      for (const ExprId operand : library[expr.operands]) inputs.push_back(values[operand - first]);
      values.push_back(bit_facts(library, statics.instantiate(expr), inputs));
    }
  }
  return values[library[operation.results][0].meaning - first];
}

} // namespace

KnownBits bit_facts(const llvm::APInt& constant) {
  return {low_128(~constant), low_128(constant)};
}

KnownBits bit_facts(const Library& library, const Operator& op, std::span<const KnownBits> operands) {
  if (op.code == Freeze) return operands[0];
  if (op.code < primitive_count) return known_bits(op, operands);
  const Operation& operation = library.operations[op.code];
  const bool is_worth_following = operation.kind == Operation::Defined &&
                                  operation.scope.exprs.count <= longest_meaning &&
                                  !library[operation.results][0].unspecified;
  return is_worth_following ? of_meaning(library, op, operands) : KnownBits();
}

} // namespace egc
