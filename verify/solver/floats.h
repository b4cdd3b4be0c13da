#pragma once

#include "core/operator.h"
#include "verify/solver/solver.h"

#include <span>
#include <vector>

namespace egc::solver {

/// The float primitives on bit-vector terms. Each NaN that they give is the format's `quiet_nan`.
class Floats {
public:
  /// An opaque operation has the right signs and NaNs, but of the digits it knows only that equal operands give equal
  /// ones. It is quick, and may allow results that cannot happen. Remainders and transcendentals are always opaque.
  enum Detail : std::uint8_t {
    Opaque,
    Clamps, // As Opaque, and a conversion to an integer is an unknown wide one, clamped.
    Sums,   // Sums, conversions and scaling by a power of two are exact, as circuits.
    Exact,  // So are the other products, quotients and roots, in Z3's theory of floats.
  };

  Floats(z3::context& context, Detail detail)
      : context_(context), detail_(detail == Clamps ? Opaque : detail), clamps_(detail == Clamps), facts_(context) {}

  z3::expr apply(Primitive code, std::span<const Formula> operands);
  z3::expr convert(Primitive code, const z3::expr& value, unsigned bits);

  bool uses_theory() const { return uses_theory_; }
  /// What is known of the opaque results so far.
  z3::expr facts() const { return z3::mk_and(facts_); }

private:
  struct Application {
    Primitive code;
    Formula operands, result;
  };

  /// A double that is exactly this signed integer.
  struct Whole {
    Formula value, integer;
  };

  void relate_to_integers(Primitive code, std::span<const Formula> operands, const z3::expr& result);
  z3::expr unknown(Primitive code, const z3::expr& operands, unsigned bits);
  z3::expr unknown_size(Primitive code, const z3::expr& operands, unsigned bits);
  z3::expr opaque(Primitive code, std::span<const Formula> operands);
  z3::expr by_theory(Primitive code, std::span<const Formula> operands);
  z3::expr by_wider(Primitive code, std::span<const Formula> operands);
  z3::expr exact(Primitive code, std::span<const Formula> operands);
  z3::expr estimate(const z3::expr& value, const z3::expr& dropped);
  z3::expr from_integer(const z3::expr& value, bool is_signed, unsigned bits);
  z3::expr clamped(const z3::expr& value, bool is_signed, unsigned bits);
  z3::expr resize(const z3::expr& value, unsigned bits);

  z3::sort sort(unsigned bits);
  z3::expr nearest() { return {context_, Z3_mk_fpa_rne(context_)}; }
  z3::expr decode(const z3::expr& bits);
  z3::expr encode(Z3_ast term);

  z3::context& context_;
  Detail detail_;
  bool clamps_;
  bool uses_theory_ = false;
  std::vector<Application> applications_;
  std::vector<Whole> words_, high_words_;
  z3::expr_vector facts_;
};

} // namespace egc::solver
