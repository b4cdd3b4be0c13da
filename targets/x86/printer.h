#pragma once

#include "core/ir/function.h"
#include "targets/x86/registers.h"

namespace egc::x86 {

/// Appends an allocated function in AT&T syntax, with its constants. `number` makes local labels distinct.
void print_function(const ir::Function& function, unsigned number, const MachineFunction& code, const Library& library,
                    const Locations& locations, std::string& out);

} // namespace egc::x86
