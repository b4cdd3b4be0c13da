#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <string>

namespace egc::run {

/// Does some work in a process of its own, and gives its report. After a crash, or so many seconds of processor time,
/// the report says that instead.
std::string apart(unsigned seconds, llvm::function_ref<std::string()> work);

} // namespace egc::run
