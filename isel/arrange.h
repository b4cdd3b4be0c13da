#pragma once

#include "isel/machine.h"

namespace egc {

/// Puts the blocks of one thread's allocated code in the order in which they are written, so that the likely paths fall
/// through. It skips empty blocks, shares equal ends, copies small blocks and marks loops for alignment. Afterwards,
/// edges may lead anywhere, and only instructions with text stand between a block's Entry and Exit.
///
/// A return is bare if there is no frame to undo.
void arrange_blocks(MachineFunction& code, const ir::Function& function, bool has_bare_return);

} // namespace egc
