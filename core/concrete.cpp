#include "core/concrete.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/APSInt.h>

namespace egc {

using llvm::APFloat;
using llvm::APInt;

namespace {

const llvm::fltSemantics& float_format(unsigned bits) {
  switch (bits) {
  case 16: return APFloat::IEEEhalf();
  case 32: return APFloat::IEEEsingle();
  case 64: return APFloat::IEEEdouble();
  default: throw Error("there is no float format of {} bits", bits);
  }
}

APInt bit(bool value) {
  return {1, value};
}

} // namespace

APInt ConcreteDomain::binary(Primitive code, const APInt& a, const APInt& b) {
  const unsigned bits = a.getBitWidth();
  switch (code) {
  case Add: return a + b;
  case Sub: return a - b;
  case Mul: return a * b;
  case UDiv: return b.isZero() ? APInt::getAllOnes(bits) : a.udiv(b);
  case SDiv: return !b.isZero() ? a.sdiv(b) : a.isNegative() ? APInt(bits, 1) : APInt::getAllOnes(bits);
  case URem: return b.isZero() ? a : a.urem(b);
  case SRem: return b.isZero() ? a : a.srem(b);
  case Shl: return a.shl(b);
  case LShr: return a.lshr(b);
  case AShr: return a.ashr(b);
  case And: return a & b;
  case Or: return a | b;
  case Xor: return a ^ b;
  case Eq: return bit(a == b);
  case Ne: return bit(a != b);
  case Ult: return bit(a.ult(b));
  case Ule: return bit(a.ule(b));
  case Slt: return bit(a.slt(b));
  case Sle: return bit(a.sle(b));
  default: throw Error("'{}' is not a binary operation", describe(code).name);
  }
}

APInt ConcreteDomain::convert(Primitive code, const APInt& value, unsigned bits) {
  bool inexact = false;
  switch (code) {
  case ZExt: return value.zext(bits);
  case SExt: return value.sext(bits);
  case UIToFP:
  case SIToFP: {
    APFloat result(float_format(bits));
    result.convertFromAPInt(value, code == SIToFP, APFloat::rmNearestTiesToEven);
    return result.bitcastToAPInt();
  }
  case FPToUISat:
  case FPToSISat: {
    llvm::APSInt result(bits, code == FPToUISat);
    APFloat(float_format(value.getBitWidth()), value).convertToInteger(result, APFloat::rmTowardZero, &inexact);
    return result;
  }
  case FPExt:
  case FPTrunc: return encode_float(decode_float(value), bits);
  default: throw Error("'{}' is not a conversion", describe(code).name);
  }
}

APInt ConcreteDomain::load(Access, const APInt&, const APInt&) {
  throw Error("a constant expression cannot load");
}

APInt ConcreteDomain::store(Access, const APInt&, const APInt&, const APInt&, const APInt&) {
  throw Error("a constant expression cannot store");
}

} // namespace egc
