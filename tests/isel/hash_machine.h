#pragma once

#include "isel/machine.h"

namespace egc::test {

/// An instruction that clobbers overwrites the first so many scalar and vector registers.
constexpr unsigned toy_clobbered_count = 5;

/// Runs a function on a wave with a hash for each instruction's meaning, and gives that of its effects and results.
/// Values pass through words before allocation, and only through registers after it. Branches follow their
/// conditions' hashes for a while, and then head for the end.
std::size_t run_hashed(const MachineFunction& function, const Library& library, bool is_allocated, unsigned lanes = 1);

} // namespace egc::test
