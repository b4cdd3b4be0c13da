#pragma once

// What a GPU's loader takes: kernels that share one section and one alignment, and plain variables.

#include "core/ir/reader.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace egc::gpu {

/// Appends the registers and their values from which a driver sets up a dispatch of the next kernel.
void print_config(std::initializer_list<std::pair<unsigned, unsigned>> entries, std::string& out);
/// Appends the directives and label that begin a kernel. Throws if it asks for another section or more alignment.
void begin_kernel(const ir::Function& kernel, std::string& out);

/// Appends each variable in the ELF section that suits it, or all in `section`. `keep` says whether one has bytes in
/// the object, and may change its visibility. Throws for aliases, constructors and thread-local variables.
void print_variables(const ir::Module& module, llvm::function_ref<bool(ir::Symbol&)> keep, std::string& out,
                     std::string_view section = {});

} // namespace egc::gpu
