#pragma once

#include "verify/validate/circuit.h"

namespace egc::validate {

/// A word's value, modulo 2^bits, as a weighted sum of gates. Adders are undone, so sums and products that differ only
/// in their order or in how they are split into limbs have the same form.
struct LinearForm {
  unsigned bits = 0; // At most 128.
  Bits128 constant = 0;
  std::map<unsigned, Bits128> weights; // By gate; none is 0.

  /// The form of a - b. An empty `b` is 0.
  LinearForm(const Circuit& circuit, const Word& a, const Word& b = {});

  /// How many low bits are 0 whatever the gates are.
  unsigned trailing_zeros() const;
};

} // namespace egc::validate
