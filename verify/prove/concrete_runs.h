#pragma once

#include "verify/prove/replay.h"
#include "verify/run/random.h"

namespace egc::prove {

/// Runs both sides of one instance on seeded inputs, with no solver.
class ConcreteRuns {
public:
  enum class Result : std::uint8_t {
    Void, // The inputs fail a guard, or give a NaN, whose bits are open.
    Agree,
    Differ, // For each choice of a refinement that was tried, which is not all.
  };

  /// `passing` has a value for each term with which the guards hold, or is empty.
  ConcreteRuns(const Claim& claim, Instance instance, run::Random& random, std::vector<llvm::APInt> passing = {});

  /// Changes some of the inputs and known bits that have met most guards so far, and runs them.
  Result next();
  /// Of the last run, with the values of all terms.
  const Evidence& evidence() const { return last_; }

private:
  unsigned bits(TermId id) const;
  llvm::APInt draw(TermId id) const;
  llvm::APInt vary(TermId id) const;
  std::size_t count_improper(std::span<const TermId> accesses, const Replay& run) const;
  std::size_t conditions_missed(const Replay& run) const;
  bool agrees(const Evidence& inputs, const Replay& run) const;
  bool can_agree(Evidence inputs, const Replay& run) const;
  bool can_steer(Evidence inputs) const;
  bool makes_a_nan(const Replay& run) const;
  Result judge(const Replay& run) const;

  const Claim& claim_;
  run::Random& random_;
  Evidence last_;
  std::vector<llvm::APInt> best_;
  std::size_t fewest_missed_ = SIZE_MAX;
};

} // namespace egc::prove
