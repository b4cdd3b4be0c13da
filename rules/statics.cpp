#include "rules/statics.h"

#include <bit>
#include <utility>

namespace egc {

std::int64_t apply_static(StaticKind kind, std::int64_t a, std::int64_t b) {
  // Unsigned, so that overflow wraps.
  const auto x = std::uint64_t(a), y = std::uint64_t(b);
  switch (kind) {
  case StaticKind::Add: return x + y;
  case StaticKind::Sub: return x - y;
  case StaticKind::Mul: return x * y;
  case StaticKind::Div: return b == 0 ? 0 : b == -1 ? -x : a / b;
  case StaticKind::Rem: return b == 0 || b == -1 ? 0 : a % b;
  case StaticKind::Shl: return y < 64 ? x << y : 0;
  case StaticKind::Shr: return a >> std::min<std::uint64_t>(y, 63);
  case StaticKind::And: return a & b;
  case StaticKind::Or: return a | b;
  case StaticKind::Xor: return a ^ b;
  case StaticKind::Eq: return a == b;
  case StaticKind::Ne: return a != b;
  case StaticKind::Lt: return a < b;
  case StaticKind::Le: return a <= b;
  case StaticKind::Both: return a != 0 && b != 0;
  case StaticKind::Either: return a != 0 || b != 0;
  case StaticKind::Min: return std::min(a, b);
  case StaticKind::Max: return std::max(a, b);
  case StaticKind::Not: return a == 0;
  case StaticKind::CeilPow2: return a <= 1 ? 1 : std::bit_ceil(x);
  case StaticKind::FloorPow2: return a <= 0 ? 0 : std::bit_floor(x);
  default: return a <= 0 ? 0 : std::bit_width(x) - 1;
  }
}

std::int64_t StaticContext::compute(const Static& expr) const {
  const StaticContext& value = *this;
  switch (expr.kind) {
  case StaticKind::Setting: return settings[expr.value];
  case StaticKind::Both: return value(expr.a) != 0 && value(expr.b) != 0;
  case StaticKind::Either: return value(expr.a) != 0 || value(expr.b) != 0;
  case StaticKind::Choose: return value(value(expr.a) != 0 ? expr.b : expr.c);
  case StaticKind::Uniform:
  case StaticKind::Unwritten:
  case StaticKind::IsConstant: return facts->holds(expr.kind, expr.value);
  default: return apply_static(expr.kind, value(expr.a), expr.b == no_static ? 0 : value(expr.b));
  }
}

unsigned result_bits(const Library& library, const Operator& op, unsigned result) {
  if (op.code < primitive_count) return result_bits(op);
  const auto variables = static_variables(op);
  return StaticContext{library, variables}.bits(library[library.operations[op.code].results][result].type);
}

std::vector<Operator> instances_of(const Library& library, Opcode code) {
  const Operation& operation = library.operations[code];
  std::vector<Operator> instances{Operator(code)};
  for (unsigned parameter = 0; parameter < operation.scope.statics.count; ++parameter)
    for (const Operator& partial : std::exchange(instances, {}))
      for (const Interval values : library[library[operation.scope.statics][parameter].values])
        for (std::int64_t value = values.low; value <= values.high; ++value)
          instances.emplace_back(partial).parameters[parameter] = value;
  std::erase_if(instances, [&](const Operator& op) {
    const auto variables = static_variables(op);
    return !StaticContext{library, variables}.holds(operation.requirement);
  });
  return instances;
}

} // namespace egc
