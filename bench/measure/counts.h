#pragma once

// The figures that are read from assembly, with nothing run.

#include "bench/measure/source.h"

namespace egc::bench {

/// Gives each compiled function its listing and its static figures, but for x86's issue cycles.
void count_code(const Source& source, Compilation& compilation);

/// What llvm-mca does not see in an x86 listing: the callees, and the divider that its models underrate.
double hidden_x86_cycles(std::string_view listing);

} // namespace egc::bench
