#pragma once

#include "isel/prepare/editor.h"

namespace egc::evergreen {

/// For a CPU without the instruction: computes each `fma` of floats from their digits, as integers.
void expand_fma(Editor& editor, const Library& library);

} // namespace egc::evergreen
