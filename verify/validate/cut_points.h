#pragma once

#include "verify/validate/decider.h"

#include <set>

namespace egc::validate {

/// Makes the code's hard operations the same as the IR's, wherever their operands are provably equal.
class CutPoints {
public:
  explicit CutPoints(WordDomain& words) : words_(words), circuit_(words.circuit) {}

  /// Call this before the IR runs.
  void watch_source();
  /// Call this before the code runs.
  void watch_code(Decider& decider);

private:
  void merge(Word& operand, Decider& decider);
  bool equal_as_limbs(const Word& operand, const Word& guess);

  WordDomain& words_;
  Circuit& circuit_;
  std::set<Word> source_operands_;
  std::set<Bit> source_operand_bits_, source_results_;
  std::map<Bits128, Bit> source_by_samples_, code_by_samples_;
  unsigned indexed_gates_ = 0;
};

} // namespace egc::validate
