#pragma once

#include "core/concrete.h"
#include "isel/target.h"
#include "rules/statics.h"
#include "verify/run/random.h"

namespace egc::witness {

/// Values for the variables of a rule, with which it could fire.
struct Instance {
  /// A constant, or a value of which something is known.
  struct Operand {
    enum Kind : std::uint8_t { Free, Fixed, Masked, Filled, Signed };
    Kind kind = Free;
    llvm::APInt bits{}; // The constant, the bits that may be set, those that are set, or those that equal the sign.
    bool is_given = false, is_divergent = false;
  };

  std::vector<std::int64_t> statics;
  std::vector<Operand> operands;
};

/// Searches at random for instances of rules on one CPU.
struct InstanceSearch {
  const Target& target;
  std::span<const unsigned> pointer_bits; // By address space.
  bool is_kernel;
  FloatMode float_mode;
  run::Random& random;

  /// One try at the static variables. Those of `given` that are not negative stay.
  std::optional<Instance> choose_types(const Rule& rule, std::span<const std::int64_t> given = {}) const;
  /// Chooses the operands that are not given, and says whether the guards hold.
  bool meet_guards(const Rule& rule, Instance& instance) const;
  llvm::APInt evaluate(const Scope& scope, const Instance& instance, ExprId constant) const;
  llvm::APInt any_constant(unsigned lanes, unsigned width) const;
};

} // namespace egc::witness
