#pragma once

#include "core/error.h"
#include "core/float_format.h"
#include "core/operator.h"

#include <llvm/ADT/APInt.h>
#include <llvm/ADT/SmallVector.h>

#include <span>

namespace egc {

/// Scalar bit-vector arithmetic on concrete values or on solver terms. A memory state is a Value of the domain's
/// choice.
template <class D>
concept Domain = requires(D& domain, const typename D::Value& value, unsigned bits, Access access) {
  domain.constant(llvm::APInt());
  domain.junk(bits);                // Bits that the operation leaves open.
  domain.binary(Add, value, value); // Add to Sle; a comparison gives 1 bit.
  domain.select(value, value, value);
  domain.slice(value, bits, bits);             // Offset, then size.
  domain.concat(value, value);                 // Low, then high.
  domain.convert(ZExt, value, bits);           // The casts, except AnyExt.
  domain.floating(FAdd, std::span(&value, 1)); // Those that are `is_float`, with denormals kept.
  domain.float_mode.flushes(bits);
  domain.load(access, value, value);
  domain.store(access, value, value, value, value); // State, address, value, mask.
};

namespace semantics {

template <Domain D>
typename D::Value count_bits(D& domain, Primitive kind, const typename D::Value& value, unsigned width) {
  auto number = [&](unsigned n) { return domain.constant(llvm::APInt(width, n)); };
  auto count = number(kind == Ctpop ? 0 : width);
  for (unsigned i = 0; i < width; ++i) {
    const auto bit = domain.slice(value, kind == Cttz ? width - 1 - i : i, 1);
    count = kind == Ctpop ? domain.binary(Add, count, width == 1 ? bit : domain.convert(ZExt, bit, width))
                          : domain.select(bit, number(width - 1 - i), count);
  }
  return count;
}

template <Domain D>
typename D::Value flush(D& domain, const typename D::Value& value, unsigned width) {
  if (!domain.float_mode.flushes(width)) return value;
  const FloatFormat format(width);
  const auto exponent = domain.slice(value, format.fraction_bits, format.exponent_bits);
  const auto is_tiny = domain.binary(Eq, exponent, domain.constant(llvm::APInt(format.exponent_bits, 0)));
  return domain.select(is_tiny, domain.binary(And, value, domain.constant(format.sign())), value);
}

template <Domain D>
typename D::Value apply_to_floats(D& domain, const Operator& op, std::span<const typename D::Value> in) {
  const auto code = Primitive(op.code);
  if (code <= FPTrunc) return flush(domain, domain.convert(code, flush(domain, in[0], op[1]), op[2]), op[2]);
  llvm::SmallVector<typename D::Value, 3> operands;
  for (const auto& operand : in) operands.push_back(flush(domain, operand, op[1]));
  const auto result = domain.floating(code, operands);
  return makes_nan(code) ? flush(domain, result, op[1]) : result;
}

template <Domain D>
typename D::Value apply_to_lane(D& domain, const Operator& op, std::span<const typename D::Value> in) {
  const auto code = Primitive(op.code);
  if (code == FEstimate) return domain.floating(code, in);
  if (makes_nan(code) || is_float(code)) return apply_to_floats(domain, op, in);
  switch (describe(code).shape) {
  case Shape::Unary: return count_bits(domain, code, in[0], op[1]);
  case Shape::Select: return domain.select(in[0], in[1], in[2]);
  case Shape::Slice: return domain.slice(in[0], op[3], op[2]);
  case Shape::Cast:
    if (code != AnyExt) return domain.convert(code, in[0], op[2]);
    return op[2] == op[1] ? in[0] : domain.concat(in[0], domain.junk(op[2] - op[1]));
  default: return domain.binary(code, in[0], in[1]);
  }
}

} // namespace semantics

/// Joins equally many neighbours at each step, so that a long vector costs n log n and not n².
template <Domain D>
typename D::Value join_lanes(D& domain, std::span<const typename D::Value> lanes) {
  if (lanes.size() == 1) return lanes[0];
  const std::size_t half = lanes.size() / 2;
  return domain.concat(join_lanes(domain, lanes.first(half)), join_lanes(domain, lanes.subspan(half)));
}

/// The one meaning of each primitive.
template <Domain D>
typename D::Value apply_primitive(D& domain, const Operator& op, std::span<const typename D::Value> in) {
  using Value = typename D::Value;
  const auto code = Primitive(op.code);
  switch (code) {
  case Undef: return domain.junk(op[0]);
  case And:
  case Or:
  case Xor: return domain.binary(code, in[0], in[1]);
  case Concat: return domain.concat(in[0], in[1]);
  case Freeze: return in[0];
  case Load: return domain.load(Access(op), in[0], in[1]);
  case Store: return domain.store(Access(op), in[0], in[1], in[2], domain.constant(llvm::APInt::getAllOnes(op[0])));
  case StoreMasked: return domain.store(Access(op), in[0], in[1], in[2], in[3]);
  default: break;
  }
  if (in.empty() || code >= Argument) throw Error("'{}' has no meaning of its own", describe(code).name);
  if (op[0] == 1) return semantics::apply_to_lane(domain, op, in);

  llvm::SmallVector<Value, 4> lanes;
  for (unsigned lane = 0; lane < op[0]; ++lane) {
    llvm::SmallVector<Value, 3> operands;
    for (const Value& operand : in) {
      const unsigned width = code == Select && operands.empty() ? 1 : op[1];
      operands.push_back(domain.slice(operand, lane * width, width));
    }
    lanes.push_back(semantics::apply_to_lane<D>(domain, op, operands));
  }
  return join_lanes<D>(domain, lanes);
}

} // namespace egc
