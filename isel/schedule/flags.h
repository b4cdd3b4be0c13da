#pragma once

#include "isel/machine.h"

namespace egc {

/// Where an ordered function reads a flag that has since been overwritten, computes it again. That is impossible for
/// the flag of an effect, or of a load from memory that has changed; the allocator must then save it.
void recompute_flags(MachineFunction& function, const RegisterFiles& files);

} // namespace egc
