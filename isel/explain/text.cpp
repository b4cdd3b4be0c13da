#include "isel/explain/text.h"

#include <llvm/Support/JSON.h>

#include <algorithm>

namespace egc {

std::string one_line(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' '; }, '?');
  return text;
}

std::string valid_text(std::string_view text) {
  return llvm::json::isUTF8(text) ? std::string(text) : llvm::json::fixUTF8(text);
}

} // namespace egc
