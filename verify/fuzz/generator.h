#pragma once

#include "verify/fuzz/choices.h"

#include <string>

namespace egc::fuzz {

/// What a program may have beyond integer operations, loads and stores in one block.
enum class Feature : std::uint8_t {
  Division,
  Conversions, // Those with `double`, and between `float` and integers of any width.
  Intrinsics,  // Bit and byte reversal, reductions, and saturating shifts.
  Floats,      // Arithmetic and comparisons.
  Flow,
  Calls,
  Pressure, // More live values than there are registers.
  Stack,
  Tables, // Constant global variables.
  Copies, // memcpy, memmove and memset.
  Atomics,
  Barriers, // With local variables.
  Flat,
  Idioms // The types and patterns of SIMD code. A program has them whenever its vocabulary does.
};

using Features = unsigned;

constexpr Features features(std::initializer_list<Feature> list) {
  Features set = 0;
  for (const Feature feature : list) set |= 1U << unsigned(feature);
  return set;
}
/// All but the idioms.
constexpr Features all_features = features({Feature::Idioms}) - 1;

struct Vocabulary {
  enum Kind : std::uint8_t { Function, AmdgcnKernel, R600Kernel };
  Kind kind = Function;
  Features features = 0; // Each program draws some of them.
};

/// The text of a function that ends, with no undefined behaviour on most inputs. The variables and functions that it
/// uses follow it, and their names begin with its own.
std::string generate_function(const std::string& name, const Vocabulary& vocabulary, Choices& choices);

} // namespace egc::fuzz
