#pragma once

#include "core/ir/reader.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace egc {

/// Appends each variable that the module defines, in the ELF section that suits it. `keep` says whether one has bytes
/// in the object; it may change its visibility, or throw an Error to refuse it. If `section` is given, all go there.
void print_variables(const ir::Module& module, llvm::function_ref<bool(ir::Symbol&)> keep, std::string& out,
                     std::string_view section = {});

} // namespace egc
