#pragma once

#include "core/ir/function.h"
#include "core/semantics.h"
#include "verify/run/paths.h"

#include <optional>

namespace egc::run {

/// A symbolic bit string. Equal terms have equal values; unequal ones may have too.
struct Term {
  std::uint32_t id = 0;
  unsigned bits = 0;
  bool operator==(const Term&) const = default;
};

struct SymbolicAccess {
  unsigned space = 0; // The backing one.
  Term address;
  unsigned bytes = 0;
  bool is_write = false;
};

/// Where a flat pointer leads on some inputs.
template <class Value>
struct FlatCase {
  Guard guard;
  Value address; // If it is private, the 32 bits within that space.
  bool is_private = false;
};

/// The Domain that a target's symbolic executor runs on: MachineDomain's counterpart, for one lane on a GPU. Accesses
/// take effect as they are evaluated, in the spaces of memory.h. Terms are simplified as they are made, so splitting
/// values into words and joining them again costs nothing.
class SymbolicMachine {
public:
  using Value = Term;
  virtual ~SymbolicMachine() = default;

  virtual Term constant(const llvm::APInt& value) = 0;
  /// New bits, about which nothing is known.
  virtual Term junk(unsigned bits) = 0;
  virtual Term binary(Primitive code, const Term& a, const Term& b) = 0;
  virtual Term select(const Term& condition, const Term& a, const Term& b) = 0;
  virtual Term slice(const Term& value, unsigned offset, unsigned bits) = 0;
  virtual Term concat(const Term& low, const Term& high) = 0;
  virtual Term convert(Primitive code, const Term& value, unsigned bits) = 0;
  virtual Term floating(Primitive code, std::span<const Term> operands) = 0;
  FloatMode float_mode;
  /// The value, if the term has simplified to a constant.
  virtual std::optional<llvm::APInt> as_constant(const Term& value) const = 0;

  virtual Guards& guards() = 0;
  virtual Guard guard(const Term& bit) = 0;
  virtual Term bit(Guard guard) = 0;
  /// Says where the following accesses are made, and where among those they and other obligations must be checked.
  virtual void enter(Guard runs, Guard matters) = 0;

  /// Each access must be shown to have its alignment, and to lie in a system buffer or where the IR allows.
  static Term state() { return {}; }
  virtual Term load(Access access, const Term& state, const Term& address) = 0;
  virtual Term store(Access access, const Term& state, const Term& address, const Term& value, const Term& mask) = 0;
  /// Cases for all inputs, of which exactly one holds on each.
  virtual std::vector<FlatCase<Term>> flat_cases(const Term& address) = 0;
  /// The load and the store that this instruction makes are one atomic update.
  virtual void begin_atomic() = 0;
  /// Other work-items may change any shared memory here, and see what this one has stored.
  virtual void barrier() = 0;
  /// Every access so far.
  virtual std::span<const SymbolicAccess> log() const = 0;
  /// One bit: whether two accesses share a byte.
  virtual Term overlap(const SymbolicAccess& a, const SymbolicAccess& b) = 0;

  /// Adds memory of the executor's own, such as kernel arguments or a stack, apart from all that the IR reaches.
  /// `bytes` are its first contents, and junk follows them up to `size`. The address is a constant, or is made from
  /// junk of its own, as `concat(constant(0), junk(n))` with a constant added; only the latter allows variable offsets.
  virtual void add_buffer(std::string name, unsigned space, const Term& address, unsigned size,
                          std::span<const Term> bytes, bool read_only) = 0;

  /// An obligation: all bits of the condition must be shown to be 1, or else `fault` may happen.
  virtual void require(const Term& condition, std::string_view fault) = 0;
  void require(const Term& condition) { require(condition, "the instruction's 'requires' clause does not hold"); }
  /// Names the instruction that the following accesses and obligations belong to.
  virtual void at(std::string_view instruction) = 0;

  /// A 64-bit lane mask: `bit` for this lane, what the others have for it, and 0 for those that started inactive.
  virtual Term ballot(const Term& bit) = 0;
  /// This lane's bit of any 64-bit value. It sees through logic, selects and copies of ballots, as does a test for 0.
  virtual Term lane_bit(const Term& mask) = 0;
  /// What the first `active` lane has where this one has `value`: the same, but for junk and work-item ids.
  virtual Term in_first_lane(const Term& value, Guard active) = 0;
};

/// A register, which starts as junk.
class SymbolicRegister {
public:
  void write(SymbolicMachine& machine, Guard guard, const Term& value) {
    writes_.write(machine.guards(), guard, value);
  }
  Term read(SymbolicMachine& machine, Guard guard, unsigned bits) {
    auto select = [&](Guard which, const Term& a, const Term& b) { return machine.select(machine.bit(which), a, b); };
    return writes_.read(machine.guards(), guard, select,
                        [&] { return junk_ ? *junk_ : junk_.emplace(machine.junk(bits)); });
  }

private:
  Guarded<Term> writes_;
  std::optional<Term> junk_;
};

/// One call of a function, or one work-item of a kernel.
struct SymbolicLaunch {
  const ir::Function* function = nullptr;
  std::vector<Term> arguments;      // Each of exactly its type's bits.
  std::array<Term, 3> group, item;  // The ids, of 32 bits.
  std::vector<Term> argument_bytes; // For a kernel, as segment_layout lays them out.
  std::vector<Term> packet_bytes;   // On HSA.
};

} // namespace egc::run
