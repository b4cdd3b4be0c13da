#pragma once

// The sign bits of arithmetic. A value has the magnitude k if it lies in [-2^k, 2^k), that is, if
// its bits from k up are copies of its sign. The compiler runs this on integers and the prover on solver terms.

#include "core/operator.h"

#include <algorithm>
#include <array>

namespace egc {

/// The analysis follows arithmetic on lanes of up to this size.
constexpr unsigned max_magnitude_bits = 64;

/// What the magnitude of a result follows from.
template <class Number>
struct MagnitudeInputs {
  Number first, second;           // The operands' magnitudes.
  Number least_shift, most_shift; // Bounds on the second operand, cut off at max_magnitude_bits.
};

inline constexpr std::array magnitude_primitives{Add, Sub, Mul, Shl, AShr};

/// For one of magnitude_primitives. The result may exceed the value's size, and then says nothing.
template <class Number>
Number magnitude_of(Primitive code, const MagnitudeInputs<Number>& in) {
  using std::max;
  switch (code) {
  case Add:
  case Sub: return max(in.first, in.second) + 1;
  case Mul: return in.first + in.second + 1;
  case Shl: return in.first + in.most_shift;
  default: return max(in.first, in.least_shift) - in.least_shift; // AShr
  }
}

} // namespace egc
