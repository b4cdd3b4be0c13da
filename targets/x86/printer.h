#pragma once

#include "core/ir/function.h"
#include "targets/x86/frame.h"

namespace egc::x86 {

/// Appends an allocated function in AT&T syntax, with its constants. `states` is from `defer_frame`.
void print_function(const ir::Function& function, const MachineFunction& code, std::span<const FrameState> states,
                    const Library& library, const Locations& locations, std::string& out);

} // namespace egc::x86
