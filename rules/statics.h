#pragma once

#include "rules/library.h"

#include <algorithm>

namespace egc {

/// What a `when` clause may ask about the classes that a rule matched.
struct MatchFacts {
  virtual bool holds(StaticKind fact, unsigned value_variable) const = 0;

protected:
  ~MatchFacts() = default;
};

/// Evaluates static expressions for one instance of a declaration.
struct StaticContext {
  const Library& library;
  std::span<const std::int64_t> variables;
  std::span<const std::int64_t> settings = {};
  const MatchFacts* facts = nullptr;

  std::int64_t operator()(StaticId id) const {
    const Static& expr = library.statics[id];
    if (expr.kind == StaticKind::Literal) return expr.value;
    return expr.kind == StaticKind::Variable ? variables[expr.value] : compute(expr);
  }
  /// An absent condition holds.
  bool holds(StaticId id) const { return id == no_static || (*this)(id) != 0; }
  unsigned bits(TypeExpr type) const { return (*this)(type.lanes) * (*this)(type.width); }
  Operator instantiate(const Expr& application) const {
    Operator op(application.op);
    for (unsigned i = 0; i < 4 && application.parameters[i] != no_static; ++i)
      op.parameters[i] = (*this)(application.parameters[i]);
    return op;
  }

private:
  std::int64_t compute(const Static& expr) const;
};

/// The arithmetic of static expressions, from Add to Log2.
std::int64_t apply_static(StaticKind kind, std::int64_t a, std::int64_t b);

inline bool contains(std::span<const Interval> set, std::int64_t value) {
  return std::ranges::any_of(set, [&](Interval part) { return part.low <= value && value <= part.high; });
}

/// An operator's parameters as the static variables of its operation.
inline std::array<std::int64_t, 4> static_variables(const Operator& op) {
  return {op[0], op[1], op[2], op[3]};
}

/// The size of one result of any operator.
unsigned result_bits(const Library& library, const Operator& op, unsigned result = 0);

/// An operation of a library at all the values of its parameters that its `if` allows, smallest first.
std::vector<Operator> instances_of(const Library& library, Opcode code);

} // namespace egc
