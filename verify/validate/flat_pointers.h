#pragma once

#include "verify/run/symbolic.h"
#include "verify/validate/words.h"

namespace egc::validate {

using FlatCase = run::FlatCase<Word>;

/// Tells the flat pointers into private memory from the others, for both sides of a proof.
class FlatPointers {
public:
  explicit FlatPointers(WordDomain& words) : words_(words) {}

  /// Cases for all inputs, of which exactly one holds on each. A choice between a private pointer and another is taken
  /// apart, so that each case has the address that it would have alone.
  std::vector<FlatCase> cases(const Word& address);
  Bit is_private(const Word& address);

  bool may_be_private = false; // The IR has made such a pointer.

private:
  void add_cases(std::vector<FlatCase>& cases, const Word& address, Guard guard, unsigned choices);

  WordDomain& words_;
};

} // namespace egc::validate
