#pragma once

// Rewrites that move arithmetic past the slices and concatenations around it. Each is true if it changed anything.

#include "isel/prepare/editor.h"
#include "targets/x86/cpu.h"
#include "targets/x86/shuffle/tracing.h"

namespace egc::x86 {

/// A vector that is built of like operations on the lanes of others becomes one operation on shuffles.
bool join_scalar_operations(Editor& editor, const ByteTracer& tracer, const Library& library, const Cpu& cpu);

/// Flips `signs` in floats of `size` bytes. The lanes outside `possible` are open, and follow the others: all alike, or
/// as in `addsubps`.
ValueId flip_signs(Editor& editor, Builder& builder, Opcode fneg, ValueId value, unsigned size,
                   const llvm::APInt& signs, const llvm::APInt& possible);

/// An operation on two shuffles goes before them if they move alike, and is horizontal if they pair neighbours. An
/// extension of every other lane becomes that of a truncation, and a blend of a sum and a difference one sum.
bool regroup_operations(Editor& editor, const ByteTracer& tracer, const Library& library, const Cpu& cpu);

} // namespace egc::x86
