#include "rules/rule_test.h"
#include "tests/rules/show.h"
#include "tests/support/text.h"

#include <doctest/doctest.h>

using namespace egc;
using namespace egc::test;

namespace {

using Lines = std::vector<std::string>;

RuleTest parsed(const std::string& test) {
  return read_tests(compile_text("rule r  add i8 %x, 0  =>  %x\n" + test)).at(0);
}

} // namespace

TEST_CASE("a test's nested instructions are written out, and its free names are parameters") {
  const RuleTest test =
      parsed("test sub <2 x i8> (add <2 x i8> <i8 1, i8 2>, %x), (load <2 x i8>, ptr addrspace(1) %p)");
  CHECK(test.parameters == Lines{"<2 x i8> %x", "ptr addrspace(1) %p"});
  CHECK(test.instructions == Lines{"%.1 = add <2 x i8> <i8 1, i8 2>, %x", "%.2 = load <2 x i8>, ptr addrspace(1) %p",
                                   "sub <2 x i8> %.1, %.2"});
  CHECK(test.subjects.at(0).name == "r");
  CHECK(test.subjects.at(0).place == "test.egr:1");
}

TEST_CASE("a test's clauses") {
  const RuleTest test = parsed("test %s = fadd float %x, 1.0e+1 then fmul float %s, %s\n"
                               "  on x86-64 +sse4.1 tune=znver3  selects a, b.c  emits \"x\", \"y\"  omits \"z\"");
  CHECK(test.parameters == Lines{"float %x"});
  CHECK(test.instructions == Lines{"%s = fadd float %x, 1.0e+1", "fmul float %s, %s"});
  CHECK(test.target == Lines{"x86-64", "+sse4.1", "tune=znver3"});
  CHECK(test.subjects.at(1).name == "b.c");
  CHECK(test.emitted == Lines{"x", "y"});
  CHECK(test.omitted == Lines{"z"});
  CHECK(parsed("test define void @f() \"a\"=\"b\" {\n ret void ; done\n}").module ==
        R"(define void @f() "a"="b" { ret void })");
}

TEST_CASE("a template gives each of its uses a test") {
  const auto tests =
      read_tests(compile_text("template t(W) {\nrule r$W  add i$W %x, 0 => %x\ntest add i$W %x, 0\n}\nt(8)\nt(16)"));
  REQUIRE(tests.size() == 2);
  CHECK(tests[1].subjects.at(0).name == "r16");
  CHECK(tests[1].parameters == Lines{"i16 %x"});
}

TEST_CASE("faulty tests") {
  CHECK(has(errors_of("test add i8 %x, 1"), "1:1: error: a test must follow"));
  CHECK(has(errors_of("test add %x, 1"), "1:10: error: expected a type"));
  CHECK(has(errors_of("test add i8 %x, 1 emits add"), "1:19: error: expected a string"));
  CHECK(has(errors_of("test add i8 %x, 1 then"), "1:19: error: 'then'"));
}
