#pragma once

// The passes that rewrite a function's accesses, in the order in which they run.

#include "isel/prepare/editor.h"
#include "isel/target.h"

namespace egc {

/// Turns CopyMemory and FillMemory into loads and stores, in a loop if they are many.
void expand_ranges(Editor& editor, const Target& target);

/// Moves generic accesses to the space of their object, where that is known.
void infer_spaces(Editor& editor, const Target& target);

/// Keeps stack slots in values where their address is only loaded from and stored to. False if it found none.
bool promote_slots(Editor& editor, const Target& target);

/// Turns the atomic operations that the target lacks into loops of `atomic.cmpxchg`. False if there are none.
bool expand_atomics(Editor& editor, const Target& target);

/// Takes constants out of extended indices, where the sum cannot wrap, so that addresses have a base and an offset.
void expose_offsets(Editor& editor, const Target& target);

/// Within each block: forwards stored values, drops dead stores, joins neighbours, and lets loads pass stores.
void merge_accesses(Editor& editor, const Target& target);
/// Loads only the words that are used.
void trim_loads(Editor& editor, const Target& target);

} // namespace egc
