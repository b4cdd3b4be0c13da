#pragma once

#include "isel/liveness.h"

namespace egc {

/// Renames arguments until a parameter can always take over its argument's register: an argument is
/// passed once on its edge, and is not live beyond it. Only a back edge, or the first of several forward edges, passes
/// `no_word`. Nothing is added to an Else's block, and `liveness` stays valid. Files with homes need none of this.
void separate_arguments(MachineFunction& function, const Liveness& liveness, const RegisterFiles& files);

} // namespace egc
