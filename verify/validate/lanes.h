#pragma once

#include "verify/validate/words.h"

namespace egc::validate {

/// What one work-item, which may be any, can know of the other lanes of its wave.
///
/// A ballot is 64 unknown bits that stand for a condition. Logic, selects and copies keep each bit in its position, so
/// putting the condition in place of the bits gives what the result holds for this lane.
class Lanes {
public:
  explicit Lanes(WordDomain& words);

  /// A mask with `own` for this lane, what the others have for it, and 0 for those that started inactive.
  Word ballot(Bit own);
  Bit own_bit(const Word& mask);
  /// Whether any bit is set. Nothing, if the word is no mask made from ballots.
  std::optional<Bit> any(const Word& mask);
  /// What the first of the lanes that meet `active` has where this one has `value`.
  Word in_first_lane(Word value, Guard active);

private:
  /// A bit of a mask, if its lane is this one and if it started inactive.
  struct View {
    static constexpr int anywhere = -1;
    Bit own, idle;
    int position = anywhere;
  };

  View view(Bit bit);
  std::optional<View> view(const Word& mask);
  Guard in_some_lane(Guard condition, unsigned splits);

  WordDomain& words_;
  Circuit& circuit_;
  Conditions& conditions_;
  Word lane_;
  Bit has_idle_lanes_;
  std::map<Bit, Word> ballots_;
  llvm::DenseMap<unsigned, View> views_;                // By gate.
  llvm::DenseMap<std::uint32_t, Guard> in_other_lanes_; // By guard.
  llvm::DenseMap<std::pair<unsigned, std::uint32_t>, Bit> in_first_lane_;
};

} // namespace egc::validate
