#pragma once

#include "isel/target.h"
#include "targets/evergreen/isa.h"

namespace egc::evergreen {

/// Appends a scheduled and allocated kernel in llc's syntax: its config section, control flow and clauses.
void print_kernel(const ir::Function& function, const MachineFunction& code, const Target& target, const Isa& isa,
                  std::string& out);

} // namespace egc::evergreen
