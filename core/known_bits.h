#pragma once

#include "core/operator.h"

#include <span>

namespace egc {

__extension__ using Bits128 = unsigned __int128;

/// What is known of a value's low 128 bits. Bits past the value's size are clear in both masks.
struct KnownBits {
  Bits128 zero = 0, one = 0;
  bool operator==(const KnownBits&) const = default;
};

/// What follows for a primitive's result from what is known of its operands. `egc prove` proves this function.
KnownBits known_bits(const Operator& primitive, std::span<const KnownBits> operands);

} // namespace egc
