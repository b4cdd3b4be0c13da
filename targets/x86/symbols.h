#pragma once

#include "core/ir/function.h"

namespace egc::x86 {

/// The operand of a direct call or jump to a symbol.
std::string callee_operand(const ir::Symbol& callee);
/// The same for a function of a library that the compiler calls on a function's behalf.
std::string library_operand(const ir::Function& caller, std::string_view name);

/// The section, directives and labels that begin a function.
void begin_function(const ir::Function& function, std::string& out);

} // namespace egc::x86
