#pragma once

#include "targets/evergreen/isa.h"

namespace egc::evergreen {

/// Gives blocks' parameters their channels, and copies each argument that could not be made in its parameter's
/// register. The scheduler can put such a copy in a spare slot, where one from the allocator would take a group.
void settle_edges(MachineFunction& code, const Isa& isa);

} // namespace egc::evergreen
