#include "verify/solver/domain.h"

namespace egc::solver {

using llvm::APInt;

namespace {

unsigned size_of(const z3::expr& value) {
  return value.get_sort().bv_size();
}

z3::expr bit(const z3::expr& condition) {
  return z3::ite(condition, condition.ctx().bv_val(1, 1), condition.ctx().bv_val(0, 1));
}

/// The conversions, through Z3's theory of floats. No NaN is ever turned into bits, since Z3 leaves those open.
class Floats {
public:
  explicit Floats(z3::context& context) : context_(context), nearest_(context, Z3_mk_fpa_rne(context)) {}

  z3::expr from_integer(const z3::expr& value, bool is_signed, unsigned bits) const {
    // At one width for all, conversions of the same number are the same term.
    const unsigned extra = std::max(max_width, size_of(value)) - size_of(value);
    const z3::expr wide = is_signed ? z3::sext(value, extra) : z3::zext(value, extra);
    const z3::expr negative = is_signed ? z3::slt(wide, 0) : context_.bool_val(false);
    const z3::expr magnitude = z3::ite(negative, -wide, wide);
    const z3::expr rounded = encode(term(Z3_mk_fpa_to_fp_unsigned(context_, nearest_, magnitude, format(bits))));
    return z3::concat(bit(negative), rounded.extract(bits - 2, 0));
  }

  z3::expr to_integer(const z3::expr& value, bool is_signed, unsigned bits) const {
    const unsigned size = size_of(value), fraction = format(size).fpa_sbits() - 1;
    const int bias = (1 << (format(size).fpa_ebits() - 1)) - 1;
    const z3::expr negative = value.extract(size - 1, size - 1) == 1;
    const z3::expr field = value.extract(size - 2, fraction), exponent = z3::zext(field, 16) - bias;
    // Only so many bits of a finite result can be set.
    const unsigned reach = std::min<unsigned>(bits, bias + 1), room = reach + fraction + size_of(exponent);
    const z3::expr significand = z3::concat(context_.bv_val(1, room - fraction), value.extract(fraction - 1, 0));
    const z3::expr shifted = z3::shl(significand, z3::zext(exponent, reach + fraction));
    const z3::expr whole = z3::zext(shifted.extract(fraction + reach - 1, fraction), bits - reach);
    const z3::expr zero = context_.bv_val(0, bits), too_large = ~field == 0 || z3::sge(exponent, int(bits - is_signed));
    const z3::expr largest = numeral(context_, is_signed ? APInt::getSignedMaxValue(bits) : APInt::getMaxValue(bits));
    const z3::expr below_zero = is_signed ? z3::ite(too_large, ~largest, -whole) : zero;
    return z3::ite(decode(value).mk_is_nan() || z3::slt(exponent, 0), zero,
                   z3::ite(negative, below_zero, z3::ite(too_large, largest, whole)));
  }

  z3::expr resize(const z3::expr& value, unsigned bits) const {
    const z3::expr number = decode(value);
    const APInt quiet_nan = APInt::getBitsSet(bits, format(bits).fpa_sbits() - 2, bits - 1);
    return z3::ite(number.mk_is_nan(), numeral(context_, quiet_nan),
                   encode(term(Z3_mk_fpa_to_fp_float(context_, nearest_, number, format(bits)))));
  }

private:
  z3::expr term(Z3_ast ast) const { return {context_, ast}; }
  z3::expr encode(const z3::expr& number) const { return term(Z3_mk_fpa_to_ieee_bv(context_, number)); }
  z3::expr decode(const z3::expr& bits) const {
    return term(Z3_mk_fpa_to_fp_bv(context_, bits, format(size_of(bits))));
  }

  z3::sort format(unsigned bits) const {
    switch (bits) {
    case 16: return context_.fpa_sort(5, 11);
    case 32: return context_.fpa_sort(8, 24);
    case 64: return context_.fpa_sort(11, 53);
    default: throw Error("there is no float format of {} bits", bits);
    }
  }

  z3::context& context_;
  z3::expr nearest_;
};

} // namespace

Formula BitVectorDomain::binary(Primitive code, const Formula& a, const Formula& b) {
  switch (code) {
  case Add: return a + b;
  case Sub: return a - b;
  case Mul: return a * b;
  case UDiv: return z3::udiv(a, b);
  case SDiv: return a / b;
  case URem: return z3::urem(a, b);
  case SRem: return z3::srem(a, b);
  case Shl: return z3::shl(a, b);
  case LShr: return z3::lshr(a, b);
  case AShr: return z3::ashr(a, b);
  case And: return a & b;
  case Or: return a | b;
  case Xor: return a ^ b;
  case Eq: return bit(a == b);
  case Ne: return bit(!(a == b));
  case Ult: return bit(z3::ult(a, b));
  case Ule: return bit(z3::ule(a, b));
  case Slt: return bit(z3::slt(a, b));
  case Sle: return bit(z3::sle(a, b));
  default: throw Error("'{}' is not a binary operation", describe(code).name);
  }
}

Formula BitVectorDomain::slice(const Formula& value, unsigned offset, unsigned bits) {
  return bits == size_of(value) ? value : Formula(value.extract(offset + bits - 1, offset));
}

Formula BitVectorDomain::convert(Primitive code, const Formula& value, unsigned bits) {
  if (code == ZExt) return z3::zext(value, bits - size_of(value));
  if (code == SExt) return z3::sext(value, bits - size_of(value));
  uses_floats_ = true;
  switch (code) {
  case UIToFP:
  case SIToFP: return Floats(context_).from_integer(value, code == SIToFP, bits);
  case FPToUISat:
  case FPToSISat: return Floats(context_).to_integer(value, code == FPToSISat, bits);
  case FPExt:
  case FPTrunc: return Floats(context_).resize(value, bits);
  default: throw Error("'{}' is not a conversion", describe(code).name);
  }
}

} // namespace egc::solver
