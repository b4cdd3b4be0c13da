#pragma once

// What Evergreen lacks, refused by name before the rules would find no cover for it.

#include "isel/target.h"

namespace egc::evergreen {

/// Throws for arithmetic on `double`, and for an `fma` of halves, which would need it.
void refuse_missing_floats(const ir::Function& function, const Library& library);

/// As Target::has_atomic. It throws where there is no `cmpxchg` to loop on.
bool has_atomic(std::string_view operation, const Access& access);

} // namespace egc::evergreen
