#pragma once

#include "isel/prepare/editor.h"
#include "isel/prepare/uses.h"

namespace egc {

/// Moves what only serves to compute a value, which has one use, from the end of a block to the start of a successor
/// that has no other predecessor. A load passes no write.
void sink(Editor& editor, const Uses& uses, ValueId value, BlockId from, BlockId to);

} // namespace egc
