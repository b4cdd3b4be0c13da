#include "verify/solver/floats.h"

#include "core/error.h"
#include "core/float_format.h"

#include <llvm/ADT/STLExtras.h>

#include <bit>

namespace egc::solver {

using llvm::APInt;

namespace {

constexpr unsigned scale_bits = 14; // Of a signed exponent.

/// A float's bits, as a sign and a size.
struct Parts {
  z3::expr bits;
  FloatFormat format;
  z3::expr negative, size;

  Parts(const z3::expr& value)
      : bits(value), format(size_of(value)), negative(value.extract(format.bits - 1, format.bits - 1) == 1),
        size(z3::zext(value.extract(format.bits - 2, 0), 1)) {}

  z3::expr constant(const APInt& value) const { return numeral(bits.ctx(), value); }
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

APInt least_normal_of(unsigned bits) {
  return APInt::getOneBitSet(bits, FloatFormat(bits).fraction_bits);
}

z3::expr compose(const z3::expr& is_nan, const z3::expr& negative, const z3::expr& size) {
  const FloatFormat format(size_of(size));
  return z3::ite(is_nan, numeral(size.ctx(), format.quiet_nan()),
                 z3::concat(bit(negative), size.extract(format.bits - 2, 0)));
}

/// Shifts right, and sets the lowest bit if any set bit is lost.
z3::expr shifted_down(Formula digits, const z3::expr& amount) {
  const unsigned size = size_of(digits), steps = std::bit_width(size - 1);
  auto by = [&](unsigned step) {
    return z3::lshr(digits, int(step)) | z3::zext(bit(digits.extract(step - 1, 0) != 0), size - 1);
  };
  for (unsigned i = 0; i < steps; ++i) digits = z3::ite(amount.extract(i, i) == 1, by(1U << i), digits);
  return z3::ite(z3::lshr(amount, int(steps)) != 0, z3::zext(bit(digits != 0), size - 1), digits);
}

/// The size of the float nearest to the integer `digits` times 2 to the power `scale`.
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

/// Times 2 to the power `scale`, with a new sign and in a new format.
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

constexpr unsigned wide_integer_bits = max_width + 2;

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

} // namespace

/// A function of which nothing is known. It is spelt out, so that the query needs only bit-vectors.
z3::expr Floats::unknown(Primitive code, const z3::expr& operands, unsigned bits) {
  Formula result = fresh_constant(context_.bv_sort(bits));
  for (const Application& other : applications_) {
    if (other.code != code || size_of(other.operands) != size_of(operands) || size_of(other.result) != bits) continue;
    if (z3::eq(other.operands, operands)) return other.result;
    result = z3::ite(other.operands == operands, other.result, result);
  }
  applications_.push_back({code, operands, result});
  return result;
}

/// The size of a float that is no NaN.
z3::expr Floats::unknown_size(Primitive code, const z3::expr& operands, unsigned bits) {
  const z3::expr any = unknown(code, operands, bits), infinity = numeral(context_, FloatFormat(bits).infinity());
  return z3::ite(z3::ult(any, infinity), any, infinity);
}

z3::expr Floats::opaque(Primitive code, std::span<const Formula> operands) {
  const Parts a(operands[0]), b(operands[operands.size() > 1 ? 1 : 0]);
  const z3::expr opposite = a.negative != b.negative, has_nan = a.is_nan() || b.is_nan();
  const z3::expr infinities = a.is_infinite() && b.is_infinite(), below_zero = a.negative && !a.is_zero();
  auto size = [&](const z3::expr& of) { return unknown_size(code, of, a.format.bits); };
  auto with_any_sign = [&](const z3::expr& is_nan, const z3::expr& of) {
    return compose(is_nan, unknown(code, of, 1) == 1, size(of));
  };
  switch (code) {
  case FAdd: {
    const z3::expr sum = size(z3::concat(bit(opposite), sorted_sizes(a, b)));
    return compose(
        has_nan || (infinities && opposite),
        z3::ite(a.size == b.size, a.negative && b.negative, z3::ite(z3::ult(a.size, b.size), b.negative, a.negative)),
        z3::ite(a.is_zero(), b.size, z3::ite(b.is_zero(), a.size, sum)));
  }
  case FMul:
    return compose(product_is_nan(a, b), opposite,
                   z3::ite(a.is_one(), b.size, z3::ite(b.is_one(), a.size, size(sorted_sizes(a, b)))));
  case FDiv:
    return compose(has_nan || infinities || (a.is_zero() && b.is_zero()), opposite,
                   z3::ite(b.is_one(), a.size, size(z3::concat(a.size, b.size))));
  case FRem: return compose(has_nan || a.is_infinite() || b.is_zero(), a.negative, size(z3::concat(a.size, b.size)));
  case Fma: {
    const Parts c(operands[2]);
    const z3::expr cancels = (a.is_infinite() || b.is_infinite()) && c.is_infinite() && opposite != c.negative;
    return with_any_sign(product_is_nan(a, b) || c.is_nan() || cancels,
                         z3::concat(z3::concat(bit(opposite), sorted_sizes(a, b)), c.bits));
  }
  case FSqrt: return compose(has_nan || below_zero, a.negative, size(a.size));
  case FExp2: return compose(has_nan, context_.bool_val(false), size(a.bits));
  case FLog2: return with_any_sign(has_nan || below_zero, a.bits);
  default: return with_any_sign(has_nan || a.is_infinite(), a.bits);
  }
}

z3::sort Floats::sort(unsigned bits) {
  uses_theory_ = true;
  const FloatFormat format(bits);
  return context_.fpa_sort(format.exponent_bits, format.fraction_bits + 1);
}

z3::expr Floats::decode(const z3::expr& bits) {
  return {context_, Z3_mk_fpa_to_fp_bv(context_, bits, sort(size_of(bits)))};
}

/// Z3 leaves the bits of a NaN open.
z3::expr Floats::encode(Z3_ast term) {
  const z3::expr number(context_, term), bits(context_, Z3_mk_fpa_to_ieee_bv(context_, number));
  return z3::ite(number.mk_is_nan(), numeral(context_, FloatFormat(size_of(bits)).quiet_nan()), bits);
}

z3::expr Floats::exact(Primitive code, std::span<const Formula> operands) {
  if (code == FAdd) return exact_sum(Parts(operands[0]), Parts(operands[1]));
  if (code == FMul || code == FDiv) {
    const Parts x(operands[0]), y(operands[1]);
    const z3::expr is_power =
        y.digits() == numeral(context_, least_normal_of(y.format.bits).trunc(y.format.fraction_bits + 1)) &&
        !y.is_infinite();
    const z3::expr scale = y.scale() + int(y.format.fraction_bits);
    const z3::expr by_power = scaled(x, code == FMul ? scale : -scale, x.negative != y.negative, x.format.bits);
    return is_power.simplify().is_true() ? by_power : z3::ite(is_power, by_power, by_theory(code, operands));
  }
  return by_theory(code, operands);
}

z3::expr Floats::by_theory(Primitive code, std::span<const Formula> operands) {
  if (detail_ != Exact) return opaque(code, operands);
  const z3::expr a = decode(operands[0]), b = decode(operands[operands.size() > 1 ? 1 : 0]);
  switch (code) {
  case FMul: return encode(Z3_mk_fpa_mul(context_, nearest(), a, b));
  case FDiv: return encode(Z3_mk_fpa_div(context_, nearest(), a, b));
  case Fma: return encode(Z3_mk_fpa_fma(context_, nearest(), a, b, decode(operands[2])));
  default: return encode(Z3_mk_fpa_sqrt(context_, nearest(), a));
  }
}

z3::expr Floats::estimate(const z3::expr& value, const z3::expr& dropped) {
  const z3::expr kept = z3::shl(context_.bv_val(-1, size_of(value)), dropped);
  return z3::ite(unknown(FEstimate, z3::concat(value, dropped), 1) == 1, value + ~kept, value) & kept;
}

/// Arithmetic on halves gives the same in a wider format, as the concrete meaning also has it.
z3::expr Floats::by_wider(Primitive code, std::span<const Formula> operands) {
  std::vector<Formula> wide;
  for (const Formula& operand : operands) wide.emplace_back(resize(operand, code == Fma ? 64 : 32));
  return resize(opaque(code, wide), 16);
}

/// A whole number that converts exactly, times 2^32, is exact, and its sum with another is rounded as that integer
/// would be.
void Floats::relate_to_integers(Primitive code, std::span<const Formula> operands, const z3::expr& result) {
  const z3::expr scale = numeral(context_, APInt::doubleToBits(0x1p32));
  for (const Whole& word : words_) {
    if (code == FMul && (operands[1] == scale).simplify().is_true()) {
      const z3::expr product = z3::concat(word.integer, context_.bv_val(0, 32)),
                     value = from_integer(product, true, 64);
      facts_.push_back(z3::implies(operands[0] == word.value, result == value));
      if (llvm::none_of(high_words_, [&](const Whole& known) { return z3::eq(known.value, value); }))
        high_words_.push_back({value, product});
    }
    if (code != FAdd) continue;
    for (const Whole& high : high_words_)
      facts_.push_back(
          z3::implies(operands[0] == high.value && operands[1] == word.value,
                      result == from_integer(z3::sext(high.integer, 1) + z3::sext(word.integer, 33), true, 64)));
  }
}

z3::expr Floats::apply(Primitive code, std::span<const Formula> operands) {
  if (code == FEstimate) return estimate(operands[0], operands[1]);
  if (describe(code).shape == Shape::Compare) return bit(compare(code, Parts(operands[0]), Parts(operands[1])));
  if (code >= FFloor && code <= FRoundEven) return round_to_integral(code, Parts(operands[0]));
  if (code == FMul && Parts(operands[1]).is_one().simplify().is_true()) {
    const Parts a(operands[0]);
    return compose(a.is_nan(), a.negative != Parts(operands[1]).negative, a.size);
  }
  if (detail_ == Opaque && size_of(operands[0]) == 16 && code <= FSqrt) return by_wider(code, operands);
  if (detail_ != Opaque && code != FRem && code <= FSqrt) return exact(code, operands);
  const z3::expr result = opaque(code, operands);
  if (detail_ == Opaque && size_of(result) == 64) relate_to_integers(code, operands, result);
  return result;
}

z3::expr Floats::from_integer(const z3::expr& value, bool is_signed, unsigned bits) {
  // At one width for all, opaque conversions of the same number are the same term.
  const unsigned extra = detail_ == Opaque ? std::max(max_width, size_of(value)) - size_of(value) : size_of(value) == 1;
  const z3::expr wide = is_signed ? z3::sext(value, extra) : z3::zext(value, extra);
  const z3::expr negative = is_signed ? z3::slt(wide, 0) : context_.bool_val(false);
  const z3::expr size = z3::ite(negative, -wide, wide);
  const z3::expr never = context_.bool_val(false);
  if (detail_ != Opaque) return compose(never, negative, rounded(size, context_.bv_val(0, scale_bits), bits));
  const z3::expr any = unknown_size(UIToFP, size, bits), one = numeral(context_, FloatFormat(bits).one());
  const z3::expr result =
      compose(never, negative, z3::ite(size == 0, context_.bv_val(0, bits), z3::ite(z3::ult(any, one), one, any)));
  if (const unsigned digits = FloatFormat(64).fraction_bits + 1; bits == 64 && size_of(value) <= digits) {
    const unsigned padding = digits + 1 - size_of(value);
    words_.push_back({result, is_signed ? z3::sext(value, padding) : z3::zext(value, padding)});
  }
  return result;
}

z3::expr Floats::clamped(const z3::expr& value, bool is_signed, unsigned bits) {
  const z3::expr wide = unknown(FPToSISat, value, wide_integer_bits), low = wide.extract(bits - 1, 0);
  const z3::expr most = numeral(context_, is_signed ? APInt::getSignedMaxValue(bits) : APInt::getMaxValue(bits));
  const unsigned added = wide_integer_bits - bits;
  const z3::expr fits = (is_signed ? z3::sext(low, added) : z3::zext(low, added)) == wide;
  return z3::ite(fits, low, z3::ite(z3::slt(wide, 0), ~most, most));
}

z3::expr Floats::resize(const z3::expr& value, unsigned bits) {
  const Parts a(value);
  if (detail_ != Opaque) return scaled(a, context_.bv_val(0, scale_bits), a.negative, bits);
  const z3::expr any = unknown_size(FPExt, a.size, bits), least_normal = a.constant(least_normal_of(bits));
  // A denormal is a normal number in any wider format, and too small for any narrower one.
  const z3::expr vanishes = bits < a.format.bits ? a.is_small() : a.is_zero();
  const z3::expr size = bits > a.format.bits ? z3::ite(z3::ult(any, least_normal), least_normal, any) : any;
  return compose(a.is_nan(), a.negative, z3::ite(vanishes, context_.bv_val(0, bits), size));
}

z3::expr Floats::convert(Primitive code, const z3::expr& value, unsigned bits) {
  switch (code) {
  case UIToFP:
  case SIToFP: return from_integer(value, code == SIToFP, bits);
  case FPToUISat:
  case FPToSISat:
    if (clamps_ && bits < wide_integer_bits) return clamped(value, code == FPToSISat, bits);
    if (clamps_ && bits == wide_integer_bits && code == FPToSISat) return unknown(FPToSISat, value, bits);
    return to_integer(Parts(value), code == FPToSISat, bits);
  case FPExt:
  case FPTrunc: return resize(value, bits);
  default: throw Error("'{}' is not a conversion", describe(code).name);
  }
}

} // namespace egc::solver
