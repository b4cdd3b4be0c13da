#pragma once

#include "targets/x86/calls/marshaller.h"

namespace egc::x86 {

/// Gives the address of the outgoing area, in a function with no dynamic alloca.
constexpr std::string_view outgoing_builtin = "egc.outgoing";

/// The results of a call of the kind Builtin. Those that read or set the stack pointer stay calls in the machine code.
std::vector<AbiBuilder::Value> insert_builtin(const ir::Function& function, const ir::Instruction& call,
                                              std::span<const AbiBuilder::Value> operands, Marshaller& marshaller);

} // namespace egc::x86
