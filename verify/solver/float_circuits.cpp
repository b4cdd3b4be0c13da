#include "verify/solver/float_circuits.h"

#include <algorithm>
#include <bit>

namespace egc::solver::circuits {

using llvm::APInt;

namespace {

/// Shifts right, and sets the lowest bit if any set bit is lost.
z3::expr shifted_down(Formula digits, const z3::expr& amount) {
  const unsigned size = size_of(digits), steps = std::bit_width(size - 1);
  auto by = [&](unsigned step) {
    return z3::lshr(digits, int(step)) | z3::zext(bit(digits.extract(step - 1, 0) != 0), size - 1);
  };
  for (unsigned i = 0; i < steps; ++i) digits = z3::ite(amount.extract(i, i) == 1, by(1U << i), digits);
  return z3::ite(z3::lshr(amount, int(steps)) != 0, z3::zext(bit(digits != 0), size - 1), digits);
}

} // namespace

APInt least_normal_of(unsigned bits) {
  return APInt::getOneBitSet(bits, FloatFormat(bits).fraction_bits);
}

z3::expr compose(const z3::expr& is_nan, const z3::expr& negative, const z3::expr& size) {
  const FloatFormat format(size_of(size));
  return z3::ite(is_nan, numeral(size.ctx(), format.quiet_nan()),
                 z3::concat(bit(negative), size.extract(format.bits - 2, 0)));
}

z3::expr rounded(const z3::expr& digits, const z3::expr& scale, unsigned bits) {
  const FloatFormat format(bits);
  z3::context& context = digits.ctx();
  const unsigned kept = format.fraction_bits + 3, size = size_of(digits) + kept;
  Formula top = z3::concat(digits, context.bv_val(0, kept));
  z3::expr_vector zeros(context);
  for (unsigned step = std::bit_floor(size_of(digits) - 1); step > 0; step /= 2) {
    zeros.push_back(bit(top.extract(size - 1, size - step) == 0));
    top = z3::ite(zeros.back() == 1, z3::shl(top, int(step)), top);
  }
  const z3::expr field =
      scale + (int(size_of(digits)) - 1 + format.bias()) - z3::zext(z3::concat(zeros), scale_bits - zeros.size());
  const z3::expr is_normal = z3::sgt(field, 0), none = context.bv_val(0, scale_bits);
  // Two bits follow the digits: a half, and whether there is anything below that.
  const z3::expr whole = z3::concat(top.extract(size - 1, size - kept + 1), bit(top.extract(size - kept, 0) != 0));
  const z3::expr placed = shifted_down(whole, z3::ite(is_normal, none, 1 - field));
  const z3::expr goes_up = placed.extract(1, 1) & (placed.extract(2, 2) | placed.extract(0, 0));
  const z3::expr below =
      z3::concat(z3::ite(is_normal, field, none).extract(format.exponent_bits, 0), placed.extract(kept - 2, 2));
  return z3::ite(digits == 0, context.bv_val(0, bits),
                 z3::ite(z3::sgt(field, 2 * format.bias()), numeral(context, format.infinity()),
                         below + z3::zext(goes_up, bits - 1)));
}

z3::expr scaled(const Parts& a, const z3::expr& scale, const z3::expr& negative, unsigned bits) {
  return compose(
      a.is_nan(), negative,
      z3::ite(a.is_infinite(), a.constant(FloatFormat(bits).infinity()), rounded(a.digits(), a.scale() + scale, bits)));
}

z3::expr exact_sum(const Parts& a, const Parts& b) {
  constexpr unsigned guard_bits = 3;
  const z3::expr swaps = z3::ult(a.size, b.size), opposite = a.negative != b.negative;
  const Parts large(z3::ite(swaps, b.bits, a.bits)), small(z3::ite(swaps, a.bits, b.bits));
  auto guarded = [](const Parts& x) { return z3::zext(z3::concat(x.digits(), x.bits.ctx().bv_val(0, guard_bits)), 1); };
  const z3::expr aligned = shifted_down(guarded(small), large.scale() - small.scale());
  const z3::expr sum = z3::ite(opposite, guarded(large) - aligned, guarded(large) + aligned);
  const z3::expr cancels = opposite && a.size == b.size;
  return compose(
      large.is_nan() || (cancels && large.is_infinite()), large.negative && !cancels,
      z3::ite(large.is_infinite(), large.size, rounded(sum, large.scale() - int(guard_bits), a.format.bits)));
}

z3::expr sorted_sizes(const Parts& a, const Parts& b) {
  return z3::ite(z3::ule(a.size, b.size), z3::concat(a.size, b.size), z3::concat(b.size, a.size));
}

z3::expr product_is_nan(const Parts& a, const Parts& b) {
  return a.is_nan() || b.is_nan() || (a.is_infinite() && b.is_zero()) || (a.is_zero() && b.is_infinite());
}

z3::expr compare(Primitive code, const Parts& a, const Parts& b) {
  const z3::expr unordered = a.is_nan() || b.is_nan(), equal = a.bits == b.bits || (a.is_zero() && b.is_zero());
  const z3::expr less =
      z3::ite(a.negative, !b.negative || z3::ult(b.size, a.size), !b.negative && z3::ult(a.size, b.size));
  switch (code) {
  case FEq: return !unordered && equal;
  case FNe: return !unordered && !equal;
  case FLt: return !unordered && less && !equal;
  case FLe: return !unordered && (less || equal);
  default: return unordered;
  }
}

z3::expr round_to_integral(Primitive code, const Parts& a) {
  const FloatFormat& format = a.format;
  const z3::expr one = a.constant(format.one()), zero = a.constant(APInt(format.bits, 0));
  const z3::expr half = a.constant(format.one() - (1ULL << format.fraction_bits));
  const z3::expr fraction = z3::lshr(a.constant(APInt::getLowBitsSet(format.bits, format.fraction_bits)),
                                     z3::lshr(a.size, int(format.fraction_bits)) - format.bias());
  const z3::expr away = code == FFloor ? a.negative : code == FCeil ? !a.negative : a.bits.ctx().bool_val(false);
  // The exponent of 1.0 is odd, so it can stand for the leading digit.
  const z3::expr is_odd = (a.size & (fraction + 1)) != 0;
  const z3::expr added = code == FRoundEven ? z3::lshr(fraction + z3::zext(bit(is_odd), format.bits - 1), 1)
                                            : z3::ite(away, fraction, zero);
  const z3::expr becomes_one = code == FRoundEven ? z3::ugt(a.size, half) : away && !a.is_zero();
  return compose(
      a.is_nan(), a.negative,
      z3::ite(z3::ult(a.size, one), z3::ite(becomes_one, one, zero), (a.size + (added & fraction)) & ~fraction));
}

z3::expr to_integer(const Parts& a, bool is_signed, unsigned bits) {
  z3::context& context = a.bits.ctx();
  const unsigned fraction = a.format.fraction_bits;
  const z3::expr field = a.bits.extract(a.format.bits - 2, fraction), exponent = z3::zext(field, 16) - a.format.bias();
  // Only so many bits of a finite result can be set.
  const unsigned reach = std::min<unsigned>(bits, a.format.bias() + 1), room = reach + fraction + size_of(exponent);
  const z3::expr significand = z3::concat(context.bv_val(1, room - fraction), a.bits.extract(fraction - 1, 0));
  const z3::expr shifted = z3::shl(significand, z3::zext(exponent, reach + fraction));
  const z3::expr whole = z3::zext(shifted.extract(fraction + reach - 1, fraction), bits - reach);
  const z3::expr zero = context.bv_val(0, bits), too_large = ~field == 0 || z3::sge(exponent, int(bits - is_signed));
  const z3::expr largest = a.constant(is_signed ? APInt::getSignedMaxValue(bits) : APInt::getMaxValue(bits));
  const z3::expr below_zero = is_signed ? z3::ite(too_large, ~largest, -whole) : zero;
  return z3::ite(a.is_nan() || z3::slt(exponent, 0), zero,
                 z3::ite(a.negative, below_zero, z3::ite(too_large, largest, whole)));
}

} // namespace egc::solver::circuits
