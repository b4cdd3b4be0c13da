#pragma once

#include "targets/evergreen/isa.h"

namespace egc::evergreen {

/// Turns the allocator's moves into ALU groups.
void group_moves(MachineFunction& code, const Isa& isa);

} // namespace egc::evergreen
