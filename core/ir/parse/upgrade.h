#pragma once

// What older releases of LLVM wrote, and LLVM no longer reads or reads otherwise.

#include "core/ir/reader.h"

#include <llvm/IR/Module.h>

namespace egc::ir {

// old_syntax.cpp
/// Drops debug information too, whose syntax changes in most releases. The text must be followed by a zero byte.
std::string upgrade_syntax(llvm::StringRef text, llvm::LLVMContext& context);
/// LLVM does this for bitcode, but ignores the old attributes for frame pointers in text.
void upgrade_attributes(llvm::Module& module);

// old_amdgpu.cpp
/// The numbering that a module's own data layout shows.
AddressSpaces address_spaces_in(llvm::StringRef layout);
/// Gives text for `layout_while_renumbered`, whose module then needs `finish_renumbering`.
std::string renumber_address_spaces(llvm::StringRef text, AddressSpaces old, llvm::LLVMContext& context);
std::string layout_while_renumbered(const std::string& layout, AddressSpaces old);
void finish_renumbering(llvm::Module& module, AddressSpaces old, const std::string& layout);
/// Brings features and intrinsics up to date.
void upgrade_for_gpu(llvm::Module& module);

} // namespace egc::ir
