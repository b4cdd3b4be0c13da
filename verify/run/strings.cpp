#include "verify/run/strings.h"

#include <llvm/ADT/StringExtras.h>

namespace egc::run {

using llvm::StringRef;

void add_string(StringRef quoted, std::vector<std::uint8_t>& bytes) {
  for (StringRef text = quoted.drop_front().drop_back(); !text.empty();) {
    const bool is_escaped = text.size() > 1 && text.consume_front("\\");
    const StringRef octal = is_escaped ? text.take_front(3).take_while(llvm::isDigit) : "";
    const std::size_t named = is_escaped ? StringRef("btnfr").find(text[0]) : StringRef::npos;
    unsigned byte = named == StringRef::npos ? text[0] : "\b\t\n\f\r"[named];
    if (!octal.empty()) octal.getAsInteger(8, byte);
    bytes.push_back(byte);
    text = text.drop_front(std::max<std::size_t>(octal.size(), 1));
  }
}

} // namespace egc::run
