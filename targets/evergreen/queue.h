#pragma once

#include "targets/evergreen/isa.h"

namespace egc::evergreen {

/// Gives each LDS read exactly one reader of the queue, which needs no register, and drops moves between registers.
void settle_queue(MachineFunction& code, const Isa& isa);

} // namespace egc::evergreen
