#pragma once

#include "targets/evergreen/isa.h"

namespace egc::evergreen {

/// Gives blocks' parameters their channels, and copies each argument that could not be made in its parameter's
/// register. The scheduler can put such a copy in a spare slot, where one from the allocator would take a group.
/// Where there is a choice, parameters get only the first `free_channels`.
void settle_edges(MachineFunction& code, const Isa& isa, unsigned free_channels);

} // namespace egc::evergreen
