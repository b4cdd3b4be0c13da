#pragma once

#include "bench/measure/source.h"

namespace egc {
struct CompiledModule;
} // namespace egc

namespace egc::bench {

/// Runs a compiler as a child process. If it crashes, hangs or refuses the whole file, it is given each function alone.
Compilation compile(const Source& source, const Compiler& compiler, const Options& options);

/// What `egc compile --record` writes for `compile` to read.
std::string record_of(const ir::Module& module, const CompiledModule& compiled);

} // namespace egc::bench
