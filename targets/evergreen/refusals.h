#pragma once

// What Evergreen lacks, refused by name before the rules would find no cover for it.

#include "isel/target.h"

namespace egc::evergreen {

/// Throws for arithmetic on `double`, and for an `fma` that the CPU cannot round once.
void refuse_missing_floats(const ir::Function& function, const Target& target);

/// As Target::has_atomic. It throws where there is no `cmpxchg` to loop on.
bool has_atomic(std::string_view operation, const Access& access);

} // namespace egc::evergreen
