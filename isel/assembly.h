#pragma once

#include "core/ir/function.h"
#include "isel/machine.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace egc {

/// Appends one operand, in the style that the template names after its colon.
using OperandPrinter =
    llvm::function_ref<void(const MachineOperand& operand, std::string_view style, std::string& out)>;

/// Appends an instruction's `asm` template, filled in.
void print_instruction(const Library& library, const MachineInstruction& instruction, OperandPrinter print_operand,
                       std::string& out);

/// A name as one ELF assembler symbol, quoted if need be.
std::string symbol_name(std::string_view name);

/// The name by which a module's own code and data know a symbol.
std::string reference_to(const ir::Symbol& symbol);
/// What follows a symbol to add a number to it.
std::string addend(std::int64_t number);

/// The directives that give a symbol, as `symbol_name` spells it, its binding and visibility.
void declare_symbol(const std::string& name, ir::Linkage linkage, ir::Visibility visibility, std::string& out);
/// The directives and label that begin a function.
void define_function(const ir::Function& function, unsigned log2_alignment, std::string& out);
/// The directives that end a function.
void end_function(const ir::Function& function, std::string& out);

} // namespace egc
