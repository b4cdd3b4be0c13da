#pragma once

#include "isel/target.h"
#include "targets/evergreen/isa.h"

namespace egc::evergreen {

/// Orders a kernel into clauses and ALU groups, each group in the order of its slots, and gives every word its channel.
/// Private arrays have taken the last channel of the first `private_rows` rows.
void form_clauses(MachineFunction& code, const Target& target, const Isa& isa, unsigned private_rows);

} // namespace egc::evergreen
