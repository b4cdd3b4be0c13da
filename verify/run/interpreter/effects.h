#pragma once

#include "verify/run/interpreter/ir_memory.h"
#include "verify/run/interpreter/poison.h"

namespace egc::run {

using IrValue = Tracked<llvm::APInt>;

/// Runs an instruction that reads or writes memory, other than a call. Gives its value, or what a store stored.
/// Throws an Error for undefined behaviour.
IrValue apply_effect(const Library& library, IrMemory& memory, const ir::Function& function, ir::ValueId id,
                     std::span<const IrValue> operands);

} // namespace egc::run
