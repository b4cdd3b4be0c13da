#include "verify/solver/floats.h"

#include "core/error.h"
#include "verify/solver/float_circuits.h"

#include <llvm/ADT/STLExtras.h>

namespace egc::solver {

using llvm::APInt;
using namespace circuits;

namespace {

constexpr unsigned wide_integer_bits = max_width + 2;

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
