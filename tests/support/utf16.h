#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/Support/ConvertUTF.h>

namespace egc::test {

/// With a byte-order mark, as Windows saves it.
inline std::string utf16(std::string_view text) {
  llvm::SmallVector<llvm::UTF16> units;
  llvm::convertUTF8ToUTF16String(text, units);
  return "\xff\xfe" + std::string(reinterpret_cast<const char*>(units.data()), 2 * units.size());
}

} // namespace egc::test
