#pragma once

// Private arrays lie in channel W of the first rows.

#include "isel/prepare/editor.h"

namespace egc::evergreen {

/// Leaves only accesses of whole, aligned dwords in private memory.
void widen_private_accesses(Editor& editor);
/// How many rows lend their channel W to private memory.
unsigned private_rows(const ir::Function& kernel);

} // namespace egc::evergreen
