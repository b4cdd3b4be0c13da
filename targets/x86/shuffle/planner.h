#pragma once

#include "targets/x86/shuffle/search.h"

#include <map>

namespace egc::x86 {

/// Remembers plans, and answers the proposals of plans.egr with them.
class ShufflePlanner {
public:
  ShufflePlanner(const Library& library, const Cpu& cpu);

  const Plan& plan(const Picks& wanted, const Uses& uses) { return number(wanted, uses).plan; }
  /// Nothing for a proposal that is not about shuffles.
  std::optional<llvm::APInt> propose(const Operator& proposal, std::span<const llvm::APInt> operands);

  const Cpu cpu;

private:
  struct Numbered {
    Plan plan;
    std::uint32_t number;
  };
  const Numbered& number(const Picks& wanted, const Uses& uses);
  llvm::APInt name(std::uint32_t plan, unsigned node) const;

  std::map<std::pair<Picks, Uses>, Numbered> known_;
  std::vector<const Plan*> plans_;
  Opcode plan_for_, plan_of_operand_, picks_of_plan_, picks_of_step_;
};

/// The constant operands of a `shuffle`.
llvm::APInt as_constant(const Picks& picks);
llvm::APInt as_hints(Use first, Use second);

} // namespace egc::x86
