#pragma once

// Rewrites that move arithmetic past the slices and concatenations around it. Each is true if it changed anything.

#include "isel/prepare/editor.h"
#include "targets/x86/cpu.h"
#include "targets/x86/shuffle/tracing.h"

namespace egc::x86 {

/// A vector that is built of like operations on the lanes of others becomes one operation on shuffles.
bool join_scalar_operations(Editor& editor, const ByteTracer& tracer, const Library& library, const Cpu& cpu);

/// An operation on two shuffles goes before them if they move alike, and is horizontal if they pair neighbours. An
/// extension of every other lane becomes that of a truncation.
bool regroup_operations(Editor& editor, const ByteTracer& tracer, const Library& library, const Cpu& cpu);

} // namespace egc::x86
