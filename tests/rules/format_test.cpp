#include "rules/format.h"

#include <doctest/doctest.h>

using namespace egc;

namespace {

std::string formatted(const std::string& text) {
  const std::string once = format_rules({"a.egr", text});
  CHECK(format_rules({"a.egr", once}) == once);
  return once;
}

} // namespace

TEST_CASE("formatting indents and spaces, and keeps comments") {
  CHECK(formatted(
            "\n\n  ; Why.\n  rule r<W: 8|16>\nadd   iW %x ,%y ;both\n\t=> or %x,%y  \n ; Only then.\nif W > 8\n\n\n\n"
            "template t(name) {\nrule $name not(i8 %x)=>%x if 1\n\n }\nt(a,b)\ntest add i8 %x, 1\nemits \"a  b\"") ==
        "; Why.\n"
        "rule r<W: 8|16>\n"
        "      add iW %x, %y  ;both\n"
        "  =>  or %x, %y\n"
        "  ; Only then.\n"
        "  if W > 8\n"
        "\n"
        "template t(name) {\n"
        "  rule $name  not(i8 %x)  =>  %x  if 1\n"
        "}\n"
        "t(a,b)\n"
        "test add i8 %x, 1\n"
        "  emits \"a  b\"\n");
  CHECK(formatted("").empty());
}

TEST_CASE("formatting breaks a rule that is too long for a line") {
  const std::string name(100, 'n');
  CHECK(formatted("rule " + name + " add i8 %x, #c => %x if #c == 0") ==
        "rule " + name + "\n      add i8 %x, #c\n  =>  %x\n  if #c == 0\n");
}

TEST_CASE("formatting refuses what it cannot read") {
  CHECK_THROWS_WITH(formatted("const a = (1"), doctest::Contains("a.egr:1:11: error: this '(' is never closed"));
  CHECK_THROWS_WITH(formatted("const a = \"1"), doctest::Contains("a.egr:1:11: error: this string"));
  CHECK_THROWS_WITH(formatted(std::string(1'000'000, '(')), doctest::Contains("nests more than"));
}
