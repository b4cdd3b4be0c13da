#pragma once

#include "targets/evergreen/listing.h"

namespace egc::evergreen {

/// Throws an Error, naming the instruction and the limit, for a kernel that the hardware could not run as it is
/// written. With `assume_end`, a trailing RETURN ends the program, and the clauses that llc left unplaced need no
/// address.
void check_kernel(const Kernel& kernel, bool assume_end, bool has_push_erratum = false);

} // namespace egc::evergreen
