#pragma once

#include "core/semantics.h"

namespace egc {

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
  static Value load(Access access, const Value& state, const Value& address);
  static Value store(Access access, const Value& state, const Value& address, const Value& value, const Value& mask);
};

} // namespace egc
