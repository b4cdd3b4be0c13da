#pragma once

#include "isel/prepare/editor.h"

namespace egc {

/// Runs `reshape`, which may add blocks and phis but copy no code, without raising the number of live values.
///
/// Reshaping makes values live together that no one lane needs together. So if many pass between blocks, they are
/// first put in as few variables as the branches allow, and each variable then gets the phis that the new shape needs.
void reshape_without_crowding(Editor& editor, llvm::function_ref<void()> reshape);

} // namespace egc
