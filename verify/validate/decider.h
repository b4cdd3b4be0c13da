#pragma once

#include "verify/validate/question.h"
#include "verify/validate/words.h"

#include <mutex>

namespace egc::validate {

/// Answers by the shape of the question, which lanes and functions often share. Threads may share one.
class AnswerCache {
public:
  Answer find_or(const std::vector<std::uint32_t>& shape, llvm::function_ref<Answer()> decide);

private:
  std::mutex mutex_;
  std::map<std::vector<std::uint32_t>, Answer> answers_;
};

/// Asks the solvers about the bits of a circuit, on the inputs that a proof is about.
class Decider {
public:
  Decider(Circuit& circuit, AnswerCache& cache, unsigned budget) : circuit_(circuit), cache_(cache), budget_(budget) {}

  /// Leaves out the inputs on which the bit is false.
  void assume(Bit fact);
  /// Lets questions first be asked with any value for these bits, which both sides get from the same hard operation.
  void add_cut_point(const Word& word);

  Answer can_hold(Bit bit) { return can_hold(bit, Detail::Exact, budget_); }
  /// With a small part of the budget.
  bool quickly_rules_out(Bit bit);
  bool quickly_equal(const Word& a, const Word& b);

  /// The same, whatever values the gates that are `free` and the cut points have.
  bool locally_equal(const Word& a, const Word& b, llvm::function_ref<bool(unsigned)> is_free);
  /// Whether it has had only a few questions, and settled them all.
  bool is_fresh() const;

  struct Example {
    Answer answer;
    Samples values; // If it is Possible.
  };
  Example find_example(Word bits);
  /// The values, on a sample where a bit holds, of its inputs that no assumption is about. Never, if there is none.
  Bit as_sampled(Bit bit);

private:
  Answer can_hold(Bit bit, Detail most, unsigned budget);
  Answer ask(const Word& bits, Detail detail, unsigned budget, llvm::function_ref<bool(unsigned)> is_free = {});
  bool quickly(llvm::function_ref<Answer(unsigned)> decide);
  Bit differ(const Word& a, const Word& b);
  Word with_assumptions(Bit bit);
  bool is_cut_point(unsigned gate) const { return gate < cut_points_.size() && cut_points_[gate]; }

  Circuit& circuit_;
  AnswerCache& cache_;
  unsigned budget_;
  unsigned questions_ = 0, quick_failures_ = 0;
  Word assumptions_;
  std::vector<std::vector<unsigned>> assumption_inputs_; // For as many as have been needed.
  std::vector<bool> cut_points_;
};

} // namespace egc::validate
