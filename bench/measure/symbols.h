#pragma once

#include <llvm/ADT/StringMap.h>

namespace egc::bench {

/// The size of each symbol in a little-endian ELF object.
llvm::StringMap<std::uint64_t> symbol_sizes(llvm::StringRef object);

} // namespace egc::bench
