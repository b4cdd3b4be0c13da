#pragma once

#include "verify/validate/decider.h"

#include <set>

namespace egc::validate {

/// Makes the hard operations of the side that runs later the same as those of the side before it, wherever their
/// operands are provably equal.
class CutPoints {
public:
  explicit CutPoints(WordDomain& words) : words_(words), circuit_(words.circuit) {}

  /// Call this before the first side runs, and `follow` before each later one.
  void begin();
  void follow(Decider& decider);

  /// Whether the side before made the hard operation that this gate is a result of.
  bool is_led(unsigned gate) const { return leader_.results.contains(gate); }

private:
  struct Side {
    std::set<Word> operands;
    llvm::DenseSet<unsigned> results; // Gates.
  };

  void note_results(const Word& result);
  Word guess(const Word& operand, bool may_be_limb) const;
  void merge(Word& operand, bool may_be_limb, Decider& decider);
  bool equal_as_limbs(const Word& operand, const Word& guess);

  WordDomain& words_;
  Circuit& circuit_;
  Side leader_, current_;
  llvm::DenseSet<Bit> leading_bits_;
  std::map<Bits128, Bit> leading_by_samples_, sums_by_samples_;
  std::map<Word, Word> merged_;
  unsigned indexed_gates_ = 0;
};

} // namespace egc::validate
