#pragma once

#include "core/ir/reader.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace egc {

/// Appends the directives for the first `size` bytes of a variable.
void print_contents(const ir::Data& data, std::uint64_t size, std::string& out);

/// Calls `visit` on each variable that the module defines. An Error that it throws is given the variable's name.
void for_each_variable(const ir::Module& module, llvm::function_ref<void(ir::Symbol&)> visit);

/// For a GPU, whose loader has no aliases, constructors or threads, so that a module with them is refused: appends each
/// variable in the ELF section that suits it. `keep` says whether one has bytes in the object; it may change its
/// visibility, or throw an Error to refuse it. If `section` is given, all go there.
void print_device_variables(const ir::Module& module, llvm::function_ref<bool(ir::Symbol&)> keep, std::string& out,
                            std::string_view section = {});

} // namespace egc
