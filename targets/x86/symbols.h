#pragma once

#include "isel/target.h"
#include "targets/x86/registers.h"

namespace egc::x86 {

/// The value of a SymbolAddress. `wrapper` is the operation `symbol` of symbols.egr.
AbiBuilder::Value symbol_address(const ir::Function& function, const ir::Instruction& instruction, Opcode wrapper,
                                 const Locations& locations, AbiBuilder& builder);

/// A symbol in one of the styles `symbol` (its address or, for a thread's variable, its offset in its block), `entry`
/// (that of the global offset table which holds the same) and `name`.
std::string symbol_operand(const ir::Symbol& symbol, std::string_view style = "symbol");
/// The operand of a direct call or jump to a symbol.
std::string callee_operand(const ir::Symbol& callee);
/// The same for a function of a library that the compiler calls on a function's behalf.
std::string library_operand(const ir::Function& caller, std::string_view name);

/// The section, directives and labels that begin a function.
void begin_function(const ir::Function& function, std::string& out);

} // namespace egc::x86
