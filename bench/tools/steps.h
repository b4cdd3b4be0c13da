#pragma once

// Runs the programs that the sections rest on.

#include "bench/flags.h"
#include "core/error.h"
#include "core/system.h"

namespace egc::bench {

constexpr unsigned time_limit = 4 * 3600; // In seconds.

inline void check_success(const Flags& command, const ProcessResult& result) {
  if (result.status != 0) throw Error("{:.300} failed:\n{}{}", join_words(command), result.output, result.errors);
}

inline ProcessResult must_run(const Flags& command) {
  ProcessResult result = run_process(command, "", time_limit);
  check_success(command, result);
  return result;
}

} // namespace egc::bench
