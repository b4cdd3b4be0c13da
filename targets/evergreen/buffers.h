#pragma once

#include "isel/prepare/editor.h"

namespace egc::evergreen {

/// Gives loads from the inputs and from variables the spaces of their vertex buffers. The pointer to an input becomes
/// its offset, and so does the address of a load, where that is constant.
void separate_buffers(Editor& editor);

} // namespace egc::evergreen
