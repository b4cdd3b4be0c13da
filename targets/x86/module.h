#pragma once

#include "core/ir/reader.h"

namespace egc::x86 {

/// Completes the assembly of a module's functions: with its own assembly, variables, aliases and constructors.
void print_module(const ir::Module& module, std::string& out);

/// The ELF object for a module's assembly.
std::string assemble_module(std::string_view assembly);

} // namespace egc::x86
