#pragma once

// The memory that Evergreen reaches in ways of its own: the kernel's inputs, constant variables and private arrays.

#include "isel/prepare/editor.h"

namespace egc::evergreen {

/// Gives loads from the inputs and from variables the spaces of their vertex buffers. The pointer to an input becomes
/// its offset, and so does the address of a load, where that is constant.
void separate_buffers(Editor& editor);

/// Leaves only accesses of whole, aligned dwords in private memory.
void widen_private_accesses(Editor& editor);
/// How many rows lend their channel W to private memory.
unsigned private_rows(const ir::Function& kernel);

} // namespace egc::evergreen
