#pragma once

#include "isel/prepare/divergence.h"
#include "isel/prepare/editor.h"

namespace egc {

/// Reshapes a reducible function in which every block reaches the return, until each divergent branch either is the
/// latch and only exit of a loop, or has two arms that each leave by one edge for a join of their own. It copies no
/// code. Gives the divergence of the result.
Divergence nest_divergent_branches(Editor& editor, const Target& target);

} // namespace egc
