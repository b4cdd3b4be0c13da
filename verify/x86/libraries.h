#pragma once

#include "verify/x86/instruction.h"

namespace egc::x86::simulator {

/// A call of a function of libm or the compiler's run-time library, as an operation on registers. Nothing for any
/// other.
std::optional<Instruction> library_call(const Library& library, llvm::StringRef name);

} // namespace egc::x86::simulator
