#pragma once

#include <llvm/ADT/StringRef.h>

#include <vector>

namespace egc::run {

/// Appends the bytes of a quoted string, as `.ascii` reads it.
void add_string(llvm::StringRef quoted, std::vector<std::uint8_t>& bytes);

} // namespace egc::run
