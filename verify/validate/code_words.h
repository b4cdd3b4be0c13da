#pragma once

#include "verify/validate/decider.h"

#include <deque>

namespace egc::validate {

/// The values that the code has computed.
class CodeWords {
public:
  CodeWords(Circuit& circuit, Decider& decider, const std::deque<Word>& words);

  bool has(unsigned gate) const { return gate < is_used_.size() && is_used_[gate]; }
  /// The value, with the code's own words in place of those that are provably the same function of `operands`. One
  /// operation at a time, this keeps a long sequence on the code's gates with only small questions.
  Word align(Word value, std::span<const Word> operands);

  /// A few lanes of the code's words, each with any of its bits negated, that have the same samples as this one.
  std::vector<Word> lanes_like(const Word& lane);

private:
  std::optional<Word> equal_as_limbs(const Word& value);
  Word false_at_first(Word word) const;
  std::uint64_t signature(llvm::ArrayRef<Bit> bits) const;

  Circuit& circuit_;
  Decider& decider_;
  const std::deque<Word>& words_;
  std::vector<bool> is_used_;                                            // By gate.
  std::map<std::uint64_t, std::vector<Word>> by_signature_;              // The first few that differ.
  std::map<unsigned, std::map<std::uint64_t, std::vector<Word>>> lanes_; // By width, then likewise.
};

} // namespace egc::validate
