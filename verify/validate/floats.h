#pragma once

#include "verify/validate/circuit.h"

#include <optional>
#include <set>

namespace egc::validate {

class WordDomain;

/// Float operations in a circuit. Comparisons are gates; the rest are boxes, in a normal form that most ways of
/// computing one value share. The sign of a NaN is whichever suits that form, since arithmetic may give either.
class Floats {
public:
  explicit Floats(WordDomain& words) : words_(words) {}

  Word apply(Primitive code, std::span<const Word> operands);
  Word convert(Primitive code, Word value, unsigned bits);

private:
  Word operand(const Word& value);
  Word box(Primitive code, unsigned bits, std::vector<Word> operands);
  Bit is_nan(const Word& value);
  Word canonical(const Word& value);
  std::optional<Word> narrowed(const Word& value, unsigned bits);
  Bit compare(Primitive code, const Word& a, const Word& b);
  Word add(Word a, Word b);
  Word multiply(const Word& a, const Word& b);
  Word arithmetic(Primitive code, std::span<const Word> in);
  Word from_integer(Primitive code, Word value, unsigned bits);

  WordDomain& words_;
  // These hold sizes, which are floats with the sign bit clear.
  std::set<Word> canonical_;      // Those that are no NaN but the one that arithmetic gives.
  std::map<Word, Word> plain_;    // What a canonical one was made from.
  std::map<Word, Word> narrower_; // What one was extended from.
};

} // namespace egc::validate
