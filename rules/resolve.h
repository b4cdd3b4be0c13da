#pragma once

#include "core/ir/reader.h"
#include "rules/library.h"

namespace egc {

/// Lets the IR reader use a library's operations, with their parameters inferred from the types of a call.
ir::OperationResolver operation_resolver(const Library& library);

} // namespace egc
