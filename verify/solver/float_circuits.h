#pragma once

// Exact operations on floats, as bit-vector terms. They solve far faster than Z3's theory of floats.

#include "core/float_format.h"
#include "core/operator.h"
#include "verify/solver/solver.h"

namespace egc::solver::circuits {

constexpr unsigned scale_bits = 14; // Of a signed exponent.

/// A float's bits, as a sign and a size.
struct Parts {
  z3::expr bits;
  FloatFormat format;
  z3::expr negative, size;

  Parts(const z3::expr& value)
      : bits(value), format(size_of(value)), negative(value.extract(format.bits - 1, format.bits - 1) == 1),
        size(z3::zext(value.extract(format.bits - 2, 0), 1)) {}

  z3::expr constant(const llvm::APInt& value) const { return numeral(bits.ctx(), value); }
  z3::expr is_nan() const { return z3::ugt(size, constant(format.infinity())); }
  z3::expr is_infinite() const { return size == constant(format.infinity()); }
  z3::expr is_one() const { return size == constant(format.one()); }
  z3::expr is_zero() const { return size == 0; }
  z3::expr is_small() const { return bits.extract(format.bits - 2, format.fraction_bits) == 0; }
  /// A finite size is `digits` times 2 to the power `scale`.
  z3::expr digits() const { return z3::concat(bit(!is_small()), bits.extract(format.fraction_bits - 1, 0)); }
  z3::expr scale() const {
    const z3::expr field =
        z3::zext(bits.extract(format.bits - 2, format.fraction_bits), scale_bits - format.exponent_bits);
    return (field | z3::zext(bit(is_small()), scale_bits - 1)) - (format.bias() + int(format.fraction_bits));
  }
};

llvm::APInt least_normal_of(unsigned bits);
z3::expr compose(const z3::expr& is_nan, const z3::expr& negative, const z3::expr& size);
/// The size of the float nearest to the integer `digits` times 2 to the power `scale`.
z3::expr rounded(const z3::expr& digits, const z3::expr& scale, unsigned bits);
/// Times 2 to the power `scale`, with a new sign and in a new format.
z3::expr scaled(const Parts& a, const z3::expr& scale, const z3::expr& negative, unsigned bits);
z3::expr exact_sum(const Parts& a, const Parts& b);
z3::expr sorted_sizes(const Parts& a, const Parts& b);
z3::expr product_is_nan(const Parts& a, const Parts& b);
z3::expr compare(Primitive code, const Parts& a, const Parts& b);
z3::expr round_to_integral(Primitive code, const Parts& a);
z3::expr to_integer(const Parts& a, bool is_signed, unsigned bits);

} // namespace egc::solver::circuits
