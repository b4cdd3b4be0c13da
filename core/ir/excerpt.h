#pragma once

#include <string>

namespace llvm {
class Function;
} // namespace llvm

namespace egc::ir {

/// See Module::excerpt. The function's module loses its debug information.
std::string print_excerpt(llvm::Function& function, bool with_callees);

} // namespace egc::ir
