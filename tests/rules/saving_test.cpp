// Rule files as editors save them.

#include "rules/format.h"
#include "tests/rules/show.h"
#include "tests/support/text.h"

#include <doctest/doctest.h>
#include <llvm/ADT/StringExtras.h>

using namespace egc;
using namespace egc::test;

namespace {

std::vector<std::string> savings(const std::string& text) {
  auto replaced = [&](std::string_view from, std::string_view to) { return llvm::join(llvm::split(text, from), to); };
  std::string utf16 = "\xff\xfe", mixed = text;
  for (const char c : text) utf16 += {c, '\0'};
  mixed[mixed.find('\n')] = '\r';
  return {"\xef\xbb\xbf" + text,
          utf16,
          mixed,
          replaced("\n", "\r\n"),
          replaced("\n", "\r"),
          text.substr(0, text.size() - 1),
          replaced("; note", std::string("; \xff\xfe\0\x1b\"(", 8)),
          replaced("\n  ", "\n\t")};
}

} // namespace

TEST_CASE("a file means the same however it is saved") {
  const std::string text = "rule r  ; note\n  add i8 %x, 0\n  =>  %x  ; note\n";
  for (const std::string& saved : savings(text)) CHECK(show_rules(saved) == show_rules(text));
  for (const std::string& saved : savings("const a = 1\nconst b = 2\n"))
    CHECK(format_rules({"a.egr", saved}) == "const a = 1\nconst b = 2\n");
}

TEST_CASE("a fault has the same place however the file is saved") {
  for (const std::string& saved : savings("; note\nrule r ctpop i8 %x => %y ; note\n")) {
    CHECK(errors_of(saved).starts_with("test.egr:2:23: error: "));
    CHECK(errors_of(saved).find('\x1b') == std::string::npos);
  }
}

TEST_CASE("names may be in any script") {
  const std::string text = "rule größe<Ж: 8|16>  add iЖ %値, 0  =>  %値\n";
  CHECK(errors_of(text) == "");
  CHECK(has(show_rules(text), "%値"));
  CHECK(format_rules({"a.egr", text}) == text);
}

TEST_CASE("a file may hold nothing") {
  for (const char* text : {"", "\xef\xbb\xbf", "\r\n", "; note"}) CHECK(errors_of(text) == "");
}

TEST_CASE("the report on a file that holds no rules is short") {
  CHECK(errors_of(std::string(17 << 20, ' ')).ends_with("at most 16 MiB"));
  CHECK(errors_of(std::string(1 << 20, '\0')).size() < 1000);
  std::string binary;
  while (binary.size() < 1 << 20) binary += "\x80 ";
  CHECK(errors_of(binary).ends_with("further errors are not shown"));
}
