#pragma once

// The address spaces, and the addresses of variables.

#include "targets/gcn/cpu.h"

namespace egc::gcn {

/// Throws for a space that the CPU lacks.
MemoryKind memory_kind(unsigned space, const Cpu& cpu);
bool has_atomic(std::string_view operation, const Access& access, const Cpu& cpu);
/// The SymbolAddress of a global or constant variable.
AbiBuilder::Value variable_address(const ir::Function& kernel, const ir::Instruction& instruction, AbiBuilder& builder);

} // namespace egc::gcn
