#pragma once

#include "bench/measure/source.h"

namespace egc::bench {

/// Simulates, times and validates the code, as far as the options ask. Whatever crashes or hangs loses only its own
/// figure for one function.
void run_code(const Source& source, std::vector<Compilation>& compilations, const Options& options);

} // namespace egc::bench
