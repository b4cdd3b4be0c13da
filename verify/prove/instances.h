#pragma once

#include "verify/prove/claim.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <random>

namespace egc::prove {

/// A claim at one value of each variable.
struct Instance {
  struct Sizes {
    std::int64_t bits;
    std::array<std::int64_t, 4> parameters;
    auto operator<=>(const Sizes&) const = default;
  };

  std::vector<std::int64_t> variables;
  /// If every term treats this many equal parts of its operands alike and apart, `terms` describes only one part.
  std::int64_t parts = 1;
  std::vector<Sizes> terms;
  FloatMode mode;

  Operator operation(const Claim& claim, TermId id) const;
  /// This one, in each denormal mode that makes a difference to it.
  std::vector<Instance> in_each_mode(const Claim& claim) const;
  /// "N = 4, W = 32"
  std::string describe(const Claim& claim) const;
};

/// Moves through the values of a claim's variables that keep to its restrictions.
class InstanceCursor {
public:
  explicit InstanceCursor(const Claim& claim);

  /// How many combinations of values there are, before the restrictions.
  double combinations() const;
  /// Visits all in order. Gives false if `visit` does, or after trying `step_limit` values.
  bool for_each(std::uint64_t step_limit, llvm::function_ref<bool()> visit);
  /// Moves to one at random, mostly with small values, or fails to find any.
  bool sample();
  bool move_to(std::span<const std::int64_t> values);

  /// What is ill typed here, if anything.
  const Claim::Demand* typing_fault() const;
  const std::vector<std::int64_t>& variables() const { return variables_; }
  std::int64_t value(StaticId id) const { return statics_[id]; }
  /// The bits of all terms together.
  std::int64_t size() const;
  /// These two are for a well typed position. The first is cut down to one of its like parts.
  Instance instance() const { return divided(common_parts()); }
  Instance whole_instance() const { return divided(1); }

private:
  /// What can be computed once a number of variables have values.
  struct Level {
    std::vector<StaticId> statics, restrictions;
  };

  bool enter(unsigned level);
  bool bind(unsigned variable, std::int64_t value);
  bool descend(unsigned variable, llvm::function_ref<bool()> visit);
  bool sample_variable(unsigned variable);
  std::int64_t common_parts() const;
  Instance divided(std::int64_t parts) const;

  const Claim& claim_;
  std::vector<Level> levels_;
  std::vector<std::int64_t> variables_, statics_;
  std::uint64_t steps_left_ = 0;
  std::minstd_rand random_;
  unsigned attempts_ = 0; // Samples start small, where proofs are quick and counterexamples short.
};

std::uint64_t count_values(const Claim::Variable& variable);
std::int64_t nth_value(const Claim::Variable& variable, std::uint64_t index);

} // namespace egc::prove
