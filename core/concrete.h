#pragma once

#include "core/semantics.h"

namespace egc {

/// Which way the primitive FEstimate rounds. `Mixed` depends on the operand.
enum class Estimates : std::uint8_t { Nearest, Down, Up, Mixed };

double decode_float(const llvm::APInt& bits);
/// The nearest float of this size.
llvm::APInt encode_float(double value, unsigned bits);

/// The domain of concrete values, with zeros for junk and no memory. Interpreters and simulators derive from it.
struct ConcreteDomain {
  using Value = llvm::APInt;

  static Value constant(const llvm::APInt& value) { return value; }
  static Value junk(unsigned bits) { return Value::getZero(bits); }
  static Value binary(Primitive code, const Value& a, const Value& b);
  static Value select(const Value& condition, const Value& a, const Value& b) { return condition.isZero() ? b : a; }
  static Value slice(const Value& value, unsigned offset, unsigned bits) { return value.extractBits(bits, offset); }
  static Value concat(const Value& low, const Value& high) { return high.concat(low); }
  static Value convert(Primitive code, const Value& value, unsigned bits);
  Value floating(Primitive code, std::span<const Value> operands) const;
  static Value load(Access access, const Value& state, const Value& address);
  static Value store(Access access, const Value& state, const Value& address, const Value& value, const Value& mask);

  FloatMode float_mode;
  Estimates estimates = Estimates::Nearest;
};

} // namespace egc
