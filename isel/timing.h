#pragma once

#include <llvm/Support/Timer.h>

namespace egc {

/// Set once, by `--time-passes`.
inline bool times_passes = false;

/// Calls `run`, and adds its time to that of the pass, which `llvm::TimerGroup::printAll` shows.
auto timed(llvm::StringRef pass, const auto& run) {
  const llvm::NamedRegionTimer timer(pass, pass, "egc", "Time by pass", times_passes);
  return run();
}

} // namespace egc
