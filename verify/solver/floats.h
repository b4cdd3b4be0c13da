#pragma once

#include "core/operator.h"
#include "verify/solver/solver.h"

#include <span>
#include <vector>

namespace egc::solver {

/// The float primitives on bit-vector terms. Each NaN that they give is the format's `quiet_nan`.
class Floats {
public:
  /// Opaque arithmetic has the right signs and NaNs, but of the digits it knows only that equal operands give equal
  /// ones. It is quick, and may allow results that cannot happen. So may remainders and transcendentals, which are
  /// always opaque.
  enum Detail : std::uint8_t { Exact, Opaque };

  Floats(z3::context& context, Detail detail) : context_(context), detail_(detail) {}

  z3::expr apply(Primitive code, std::span<const Formula> operands);
  z3::expr convert(Primitive code, const z3::expr& value, unsigned bits);

  bool uses_theory() const { return uses_theory_; }

private:
  struct Application {
    Primitive code;
    Formula operands, result;
  };

  z3::expr unknown(Primitive code, const z3::expr& operands, unsigned bits);
  z3::expr unknown_size(Primitive code, const z3::expr& operands, unsigned bits);
  z3::expr opaque(Primitive code, std::span<const Formula> operands);
  z3::expr by_theory(Primitive code, std::span<const Formula> operands);
  z3::expr by_wider(Primitive code, std::span<const Formula> operands);
  z3::expr exact(Primitive code, std::span<const Formula> operands);
  z3::expr estimate(const z3::expr& value, const z3::expr& dropped);
  z3::expr from_integer(const z3::expr& value, bool is_signed, unsigned bits);
  z3::expr resize(const z3::expr& value, unsigned bits);

  z3::sort sort(unsigned bits);
  z3::expr nearest() { return {context_, Z3_mk_fpa_rne(context_)}; }
  z3::expr decode(const z3::expr& bits);
  z3::expr encode(Z3_ast term);

  z3::context& context_;
  Detail detail_;
  bool uses_theory_ = false;
  std::vector<Application> applications_;
};

} // namespace egc::solver
