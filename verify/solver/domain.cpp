#include "verify/solver/domain.h"

namespace egc::solver {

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
  if (bits == size_of(value)) return value;
  // A lane of a vector that was just put together is then the term that went in, which opaque operations recognise.
  if (value.is_app() && value.decl().decl_kind() == Z3_OP_CONCAT && value.num_args() == 2) {
    const unsigned low = size_of(value.arg(1));
    if (offset + bits <= low) return slice(value.arg(1), offset, bits);
    if (offset >= low) return slice(value.arg(0), offset - low, bits);
  }
  return value.extract(offset + bits - 1, offset);
}

Formula BitVectorDomain::convert(Primitive code, const Formula& value, unsigned bits) {
  if (code == ZExt) return z3::zext(value, bits - size_of(value));
  if (code == SExt) return z3::sext(value, bits - size_of(value));
  return floats_.convert(code, value, bits);
}

} // namespace egc::solver
