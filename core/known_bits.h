#pragma once

#include "core/operator.h"

#include <span>

namespace egc {

__extension__ using Bits128 = unsigned __int128;

/// What is known of a value's low 128 bits. Bits past the value's size are clear in all masks.
struct KnownBits {
  Bits128 zero = 0, one = 0;
  Bits128 repeats = 0; // The bits that equal the next one up. These give the sign bits at any lane width.

  bool operator==(const KnownBits&) const = default;
  /// Adds other facts about the same value. True if any was new.
  bool learn(const KnownBits& other) {
    const KnownBits before = *this;
    *this = {zero | other.zero, one | other.one, repeats | other.repeats};
    return *this != before;
  }
};

/// What follows for a primitive's result from what is known of its operands. `egc prove` proves this function.
KnownBits known_bits(const Operator& primitive, std::span<const KnownBits> operands);

/// The bits of a value that are known to equal the top one of their lane.
Bits128 known_signs(const KnownBits& known, unsigned lanes, unsigned width);

} // namespace egc
