#include "verify/run/assembly_text.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

namespace egc::run {

using llvm::StringRef;

namespace {

constexpr std::int64_t max_data_bytes = 1 << 28;

bool starts_with_any(StringRef text, std::initializer_list<StringRef> prefixes) {
  return llvm::any_of(prefixes, [&](StringRef prefix) { return text.starts_with(prefix); });
}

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

} // namespace

std::size_t quoted_length(StringRef text) {
  std::size_t end = 1;
  while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
  return std::min(end + 1, text.size());
}

StringRef without_comment(StringRef line, char sign) {
  std::size_t end = 0;
  while (end < line.size() && line[end] != sign) end += line[end] == '"' ? quoted_length(line.substr(end)) : 1;
  return line.take_front(end).trim();
}

unsigned bytes_of_datum(StringRef directive) {
  return llvm::StringSwitch<unsigned>(directive)
      .Case(".byte", 1)
      .Case(".short", 2)
      .Case(".value", 2)
      .Case(".long", 4)
      .Case(".quad", 8)
      .Default(0);
}

StringRef take_symbol(StringRef& text) {
  const auto is_plain = [](char c) { return llvm::isAlnum(c) || c == '_' || c == '.' || c == '$'; };
  const StringRef symbol = text.starts_with('"') ? text.take_front(quoted_length(text)) : text.take_while(is_plain);
  text = text.drop_front(symbol.size());
  return symbol;
}

StringRef take_label(StringRef& text) {
  StringRef rest = text;
  const StringRef symbol = take_symbol(rest);
  if (symbol.empty() || !rest.ltrim().starts_with(':')) return {};
  text = rest.ltrim().drop_front().ltrim();
  return symbol;
}

std::optional<std::int64_t> take_number(StringRef& text) {
  StringRef rest = text;
  const bool is_negative = rest.consume_front("-");
  if (!is_negative) rest.consume_front("+");
  std::uint64_t magnitude = 0;
  if (rest.consumeInteger(0, magnitude)) return std::nullopt;
  text = rest;
  return is_negative ? -magnitude : magnitude;
}

bool emits_nothing(StringRef directive) {
  return starts_with_any(directive, {".cfi_", ".globl", ".global", ".weak", ".hidden", ".protected", ".type", ".size",
                                     ".comm", ".file", ".loc", ".ident", ".addrsig", ".att_syntax"});
}

bool changes_reading(StringRef directive) {
  return starts_with_any(directive, {".macro", ".if", ".rept", ".irp", ".include", ".intel_syntax", ".code",
                                     ".pushsection", ".popsection", ".previous", ".subsection"});
}

bool add_data(StringRef directive, StringRef operands, std::vector<std::uint8_t>& bytes) {
  if (directive == ".ascii" || directive == ".asciz") {
    if (operands.size() < 2 || !operands.starts_with('"') || quoted_length(operands) != operands.size()) return false;
    add_string(operands, bytes);
    if (directive == ".asciz") bytes.push_back(0);
    return true;
  }
  llvm::SmallVector<std::int64_t, 2> values;
  for (StringRef field : llvm::split(operands, ',')) {
    field = field.trim();
    const auto value = take_number(field);
    if (!value || !field.empty()) return false;
    values.push_back(*value);
  }
  if (values.empty()) return false;
  if (directive == ".zero" || directive == ".space") {
    if (values[0] < 0 || values[0] > max_data_bytes - std::ssize(bytes)) return false;
    bytes.resize(bytes.size() + values[0], values.size() > 1 ? values[1] : 0);
    return true;
  }
  const unsigned size = bytes_of_datum(directive);
  for (const std::int64_t value : values)
    for (unsigned i = 0; i < size; ++i) bytes.push_back(value >> 8 * i);
  return size > 0;
}

} // namespace egc::run
