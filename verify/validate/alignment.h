#pragma once

#include "verify/validate/code_words.h"

namespace egc::validate {

/// Puts the code's own lanes in place of those that the IR computes, step by step. A long chain or a deep tree is then
/// proved by questions about one step each, which have few shapes.
class Alignment {
public:
  Alignment(Circuit& circuit, Decider& decider, CodeWords code)
      : circuit_(circuit), decider_(decider), code_(std::move(code)) {}

  void align(Word& lane);

private:
  Circuit& circuit_;
  Decider& decider_;
  CodeWords code_;
  llvm::DenseSet<unsigned> shared_; // The gates of the lanes that both sides have.
  std::map<Word, Word> aligned_;
};

} // namespace egc::validate
