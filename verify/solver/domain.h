#pragma once

#include "core/semantics.h"
#include "verify/solver/floats.h"

#include <vector>

namespace egc::solver {

/// An address as a symbolic base and a constant offset, so that most comparisons need no solver.
struct Address {
  Formula base;
  llvm::APInt offset;
  unsigned space;

  Address(const z3::expr& pointer, unsigned space);
  Address plus(unsigned bytes) const;
  z3::expr pointer() const;
};

/// The domain of Z3 bit-vectors. A memory state is an integer numeral that names a chain of writes, since Z3's arrays
/// are too slow for long ones. Address spaces do not overlap.
class BitVectorDomain {
public:
  using Value = Formula;

  explicit BitVectorDomain(z3::context& context, Floats::Detail detail = Floats::Exact)
      : context_(context), floats_(context, detail) {}

  Value constant(const llvm::APInt& value) const { return numeral(context_, value); }
  Value junk(unsigned bits) const { return fresh_constant(context_.bv_sort(bits)); }
  static Value binary(Primitive code, const Value& a, const Value& b);
  static Value select(const Value& condition, const Value& a, const Value& b) { return z3::ite(condition == 1, a, b); }
  static Value slice(const Value& value, unsigned offset, unsigned bits);
  static Value concat(const Value& low, const Value& high) { return z3::concat(high, low); }
  Value convert(Primitive code, const Value& value, unsigned bits);
  Value floating(Primitive code, std::span<const Value> operands) { return floats_.apply(code, operands); }
  Value load(Access access, const Value& state, const Value& address);
  Value store(Access access, const Value& state, const Value& address, const Value& value, const Value& mask);

  /// A state with any contents.
  Value any_memory();
  Value read_byte(const Value& state, const Address& address);
  /// The bits of a byte that the stores leading to a state have written.
  Value written_bits(const Value& state, const Address& address) const;
  /// The bytes that those stores cover.
  std::vector<Address> written_bytes(const Value& state) const;
  /// Whether two states come from the same `any_memory`.
  bool same_origin(const Value& a, const Value& b) const { return origin(a) == origin(b); }

  /// What holds of the terms made so far, beyond what they say. Only opaque floats add to it.
  z3::expr facts() const { return floats_.facts(); }
  /// What the terms made so far need of the solver.
  Theory theory() const { return floats_.uses_theory() ? Theory::Any : Theory::Bits; }

  FloatMode float_mode;

private:
  struct Byte {
    Address address;
    Formula value, mask;
  };
  /// A store and the state before it or, with none before, the bytes read so far of an unknown memory.
  struct State {
    std::optional<unsigned> before;
    std::vector<Byte> bytes;
  };

  unsigned origin(const Value& state) const;
  /// The bytes stored since the origin, oldest first.
  std::vector<const Byte*> history(const Value& state) const;
  Value read_unknown(State& memory, const Address& address) const;
  Value add_state(State state);

  z3::context& context_;
  std::vector<State> states_;
  Floats floats_;
};

} // namespace egc::solver
