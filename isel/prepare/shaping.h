#pragma once

#include "isel/prepare/divergence.h"
#include "isel/prepare/editor.h"

namespace egc {

/// Turns nested divergent branches into the shapes of BlockExit.
void shape_branches(Editor& editor, const Divergence& divergence, const Target& target);

} // namespace egc
