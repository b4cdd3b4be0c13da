#pragma once

#include "isel/prepare/editor.h"
#include "targets/x86/shuffle/planner.h"

namespace egc::x86 {

/// Turns what only moves bytes into one `shuffle` for each register, with the bytes that nothing reads left open.
void form_shuffles(Editor& editor, ShufflePlanner& planner, const Library& library);

} // namespace egc::x86
