#pragma once

#include "core/semantics.h"
#include "verify/run/simulator.h"

namespace egc::x86::simulator {

/// A Domain that also has SymbolicMachine's `as_constant`, `require` and `add_buffer`, and what is built on those.
template <Domain D>
struct Words {
  using Value = typename D::Value;

  Value number(std::int64_t value, unsigned bits = 64) const {
    return domain.constant(llvm::APInt(64, value).trunc(bits));
  }
  Value plus(const Value& a, std::int64_t b) const { return b == 0 ? a : domain.binary(Add, a, number(b)); }

  Value resize(const Value& value, unsigned from, unsigned to) const {
    return to > from ? domain.convert(ZExt, value, to) : domain.slice(value, 0, to);
  }

  /// `whole`, which has `size` bits, with `bits` of them replaced.
  Value insert(const Value& whole, unsigned size, const Value& part, unsigned offset, unsigned bits) const {
    const unsigned end = offset + bits;
    const Value low = offset == 0 ? part : domain.concat(domain.slice(whole, 0, offset), part);
    return end == size ? low : domain.concat(low, domain.slice(whole, end, size - end));
  }

  Value load(const Value& address, unsigned bits, unsigned alignment = 1) const {
    return domain.load(Access(Operator(Load, bits, 64, alignment, 0)), D::state(), address);
  }
  void store(const Value& address, const Value& value, unsigned bits, unsigned alignment = 1) const {
    std::ignore = domain.store(Access(Operator(Store, bits, 64, alignment, 0)), D::state(), address, value,
                               domain.constant(llvm::APInt::getAllOnes(bits)));
  }

  /// An address for a new buffer, which is no more aligned than is asked.
  Value reserve(unsigned size, unsigned alignment) {
    constexpr std::uint64_t spacing = 1 << 16;
    if constexpr (std::is_same_v<Value, run::Term>) {
      const unsigned zeros = llvm::Log2_32(alignment);
      return zeros == 0 ? domain.junk(64) : domain.concat(number(0, zeros), domain.junk(64 - zeros));
    }
    return number(std::exchange(next_address, next_address + llvm::alignTo(size + 2 * alignment, spacing)) + alignment);
  }
  Value allocate(std::string name, unsigned size, unsigned alignment) {
    const Value address = reserve(size, alignment);
    domain.add_buffer(std::move(name), run::global_space, address, size, {}, false);
    return address;
  }

  D& domain;
  std::uint64_t next_address = run::system_address;
};

} // namespace egc::x86::simulator
