#pragma once

#include "isel/target.h"

namespace egc::x86 {

/// As machine.egr numbers them.
enum class Tuning : std::uint8_t { Generic, Skylake, Znver };

/// The extensions that egc uses beyond SSE2, and the one fact about the others that it must know.
struct Cpu {
  bool sse3 = false, ssse3 = false, sse41 = false, sse42 = false, popcnt = false, crc32 = false;
  Tuning tuning = Tuning::Generic;
  unsigned abi_vector_bits = 128; // The widest register in which other compilers pass a vector on this CPU.
};

/// Throws for an unknown CPU or feature, and for features that leave no SSE2.
Cpu find_cpu(const TargetOptions& options);

/// The feature that an intrinsic needs, if the CPU lacks it. `operation` is its name without "llvm.".
std::string_view missing_feature(const Cpu& cpu, std::string_view operation);

} // namespace egc::x86
