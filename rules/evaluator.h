#pragma once

#include "core/semantics.h"
#include "rules/statics.h"

namespace egc {

inline llvm::APInt splat_literal(std::int64_t value, unsigned lanes, unsigned width) {
  const llvm::APInt lane = llvm::APInt(64, value).sextOrTrunc(width);
  return lanes == 1 ? lane : llvm::APInt::getSplat(lanes * width, lane);
}

template <Domain D>
llvm::SmallVector<typename D::Value, 2> apply_operation(const Library& library, D& domain, const Operator& op,
                                                        std::span<const typename D::Value> operands);

/// Evaluates the expressions of one instance of a declaration, each at most once.
///
/// A domain may also have `require(value)`, which is given each precondition of an instruction, and
/// `known(kind, variable)`, which gives the bits known of a rule's variable. Its `intercept(op, operands)` may give
/// the value of an application, in place of the meaning.
template <Domain D>
class Evaluator {
public:
  using Value = typename D::Value;

  Evaluator(D& domain, const StaticContext& statics, const Scope& scope, std::span<const Value> variables)
      : domain_(domain), statics_(statics), library_(statics.library), first_(scope.exprs.first), variables_(variables),
        values_(scope.exprs.count) {}

  const Value& operator()(ExprId id) {
    const Expr& expr = library_.exprs[id];
    if (expr.kind == ExprKind::Variable) return variables_[expr.index];
    if (!values_[id - first_]) compute(id, expr);
    return *values_[id - first_];
  }

private:
  void compute(ExprId id, const Expr& expr) {
    if (expr.kind == ExprKind::Literal) {
      values_[id - first_] =
          domain_.constant(splat_literal(statics_(expr.index), statics_(expr.type.lanes), statics_(expr.type.width)));
    } else if (expr.kind == ExprKind::Apply) {
      apply(id, expr);
    } else if constexpr (requires { domain_.known(expr.kind, expr.index); }) {
      values_[id - first_] = domain_.known(expr.kind, expr.index);
    } else {
      throw Error("{}: no bits are known here", library_.describe(expr.place));
    }
  }

  void apply(ExprId id, const Expr& expr) {
    llvm::SmallVector<Value, 4> operands;
    for (const ExprId operand : library_[expr.operands]) operands.push_back((*this)(operand));
    const Operator op = statics_.instantiate(expr);
    if constexpr (requires { domain_.intercept(op, operands); })
      if ((values_[id - first_] = domain_.intercept(op, operands))) return;
    if (op.code < primitive_count) {
      values_[id - first_] = apply_primitive<D>(domain_, op, operands);
      return;
    }
    // The expressions for the results of one application share its operand range, and must share its junk.
    const auto results = apply_operation<D>(library_, domain_, op, operands);
    values_[id - first_] = results[expr.index];
    for (unsigned i = 0; results.size() > 1 && i < values_.size(); ++i) {
      const Expr& other = library_.exprs[first_ + i];
      if (other.kind == ExprKind::Apply && other.op == expr.op && other.operands.first == expr.operands.first)
        values_[i] = results[other.index];
    }
  }

  D& domain_;
  StaticContext statics_;
  const Library& library_;
  ExprId first_;
  std::span<const Value> variables_;
  llvm::SmallVector<std::optional<Value>, 24> values_;
};

/// All the results of a primitive, an operation or an instruction.
template <Domain D>
llvm::SmallVector<typename D::Value, 2> apply_operation(const Library& library, D& domain, const Operator& op,
                                                        std::span<const typename D::Value> operands) {
  if (op.code < primitive_count) return {apply_primitive(domain, op, operands)};
  const Operation& operation = library.operations[op.code];
  const auto variables = static_variables(op);
  Evaluator<D> evaluate(domain, {library, variables}, operation.scope, operands);
  if constexpr (requires { domain.require(operands[0]); })
    for (const ExprId condition : library[operation.preconditions]) domain.require(evaluate(condition));
  llvm::SmallVector<typename D::Value, 2> results;
  for (const Result& result : library[operation.results]) results.push_back(evaluate(result.meaning));
  return results;
}

} // namespace egc
