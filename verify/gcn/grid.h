#pragma once

#include "verify/gcn/wave.h"

namespace egc::gcn::simulator {

inline unsigned wave_count(const run::Launch& launch) {
  return llvm::divideCeil(run::volume(launch.group_size), wave_size);
}

/// Gives a wave its first registers.
using WaveStarter = llvm::function_ref<void(Wave& wave, unsigned group, unsigned first_item)>;

/// Runs the groups of a launch one after another, and their waves in turn from barrier to barrier.
run::Outcome run_grid(const Cpu& cpu, const Kernel& kernel, Meanings& meanings, const run::Launch& launch,
                      run::Memory& memory, const run::RunOptions& options, WaveStarter start);

} // namespace egc::gcn::simulator
