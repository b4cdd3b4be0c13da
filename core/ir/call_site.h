#pragma once

#include "core/ir/function.h"

#include <llvm/ADT/ArrayRef.h>

namespace egc::ir {

/// What a Call calls, for those who follow it into its callee. Throws unless it is a plain call of a named function.
const Symbol& plain_callee(const Function& function, const Instruction& call);

CallSite library_site(std::string name, llvm::ArrayRef<Type> arguments, llvm::ArrayRef<Type> results);

} // namespace egc::ir
