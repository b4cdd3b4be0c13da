#pragma once

#include "core/ir/reader.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace egc {

/// Appends the directives for the first `size` bytes of a variable.
void print_contents(const ir::Data& data, std::uint64_t size, std::string& out);

/// Calls `visit` on each variable that the module defines. An Error that it throws is given the variable's name.
void for_each_variable(const ir::Module& module, llvm::function_ref<void(ir::Symbol&)> visit);

} // namespace egc
