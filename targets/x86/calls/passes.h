#pragma once

// What preparation does for calls and the frame, in the order in which it runs.

#include "isel/prepare/editor.h"

namespace egc::x86 {

/// Turns CopyMemory and FillMemory into a few accesses, or into calls of the C library.
void lower_ranges(Editor& editor);
/// Gives each call that needs one the address of its outgoing area, and has `byval` arguments copied straight there.
void address_outgoing_areas(Editor& editor);
/// Makes one slot of those that never live at once, and drops the unused ones.
void merge_slots(Editor& editor);
/// Makes jumps of the calls that only the return of their results follows.
void form_tail_calls(Editor& editor);

} // namespace egc::x86
