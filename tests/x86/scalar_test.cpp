#include "tests/x86/support.h"

#include <doctest/doctest.h>
#include <fmt/ranges.h>

namespace egc::test::x86 {

namespace {

struct Case {
  std::string_view result, arguments, body, expected;
};

/// Runs each function, whose body leaves its result in %r, and compares its instructions other than moves.
void check_selections(std::initializer_list<Case> cases) {
  Functions all;
  for (const Case& one : cases) {
    Functions alone;
    for (Functions* functions : {&all, &alone}) functions->add("scalar", one.result, one.arguments, one.body);
    Mnemonics code = mnemonics(without_short_copies(compile_with_egc(alone.ir(), cpu("x86-64"))));
    std::erase_if(code, [](const std::string& name) { return name == "movq" || name == "retq"; });
    CHECK_MESSAGE(fmt::format("{}", fmt::join(code, " ")) == one.expected, one.body);
  }
  check_compiled(all.ir(), "x86-64");
}

} // namespace

TEST_CASE("flags come from arithmetic, and carries go into sums and masks") {
  check_selections({
      {"i1", "i32 %a, i32 %b", "%s = add i32 %a, %b\n%r = icmp slt i32 %s, 0", "addl sets"},
      {"i1", "i64 %a", "%r = icmp ugt i64 %a, 4294967295", "shrq setne"},
      {"i1", "i32 %a, i32 %b", "%c = icmp eq i32 %a, 0\n%d = icmp eq i32 %b, 0\n%r = and i1 %c, %d", "orl sete"},
      {"i32", "i32 %a, i32 %b", "%c = icmp ugt i32 %a, %b\n%r = sext i1 %c to i32", "cmpl sbbl"},
      {"i32", "i32 %a, i32 %b", "%c = icmp eq i32 %a, 0\n%z = zext i1 %c to i32\n%r = add i32 %b, %z", "cmpl adcl"},
      {"i32", "i32 %a", "%r = call i32 @llvm.abs(i32 %a, i1 false)", "negl cmovsl"},
  });
}

TEST_CASE("choices between constants are computed") {
  check_selections({
      {"i32", "i1 zeroext %c", "%r = select i1 %c, i32 14, i32 10", "leal"},
      {"i32", "i1 signext %c", "%r = select i1 %c, i32 41, i32 42", "leal"},
      {"i32", "i32 %a", "%c = icmp slt i32 %a, 0\n%r = select i1 %c, i32 41, i32 42", "sarl leal"},
  });
}

TEST_CASE("single bits, rotations and shift counts need no masks") {
  check_selections({
      {"i1", "i64 %a, i64 %n", "%b = shl i64 1, %n\n%t = and i64 %a, %b\n%r = icmp ne i64 %t, 0", "btq setb"},
      {"i32", "i32 %a, i32 %n", "%b = shl i32 1, %n\n%m = xor i32 %b, -1\n%r = and i32 %a, %m", "btrl"},
      {"i64", "i64 %a", "%r = or i64 %a, 1099511627776", "btsq"},
      {"i64", "i64 %a, i8 %n", "%m = and i8 %n, 63\n%z = zext i8 %m to i64\n%r = lshr i64 %a, %z", "shrq"},
      {"i8", "i8 %a, i8 %n",
       "%m = sub i8 0, %n\n%x = and i8 %n, 7\n%y = and i8 %m, 7\n%h = shl i8 %a, %x\n%l = lshr i8 %a, %y\n"
       "%r = or i8 %h, %l",
       "rolb"},
  });
}

TEST_CASE("scans keep their destination at zero, and small counts are not counted") {
  check_selections({
      {"i32", "i32 %a, i32 %b",
       "%n = call i32 @llvm.cttz(i32 %a, i1 true)\n%c = icmp eq i32 %a, 0\n%r = select i1 %c, i32 %b, i32 %n", "bsfl"},
      {"i32", "i32 %a", "%n = call i32 @llvm.ctlz(i32 %a, i1 true)\n%r = xor i32 %n, 31", "bsrl"},
      {"i1", "i64 %a", "%n = call i64 @llvm.ctpop(i64 %a)\n%r = icmp ult i64 %n, 2", "leaq testq sete"},
  });
}

TEST_CASE("extensions that the width or the caller has made are left out") {
  check_selections({
      {"i64", "i64 %a, i64 %b", "%s = add i64 %a, %b\n%r = and i64 %s, 4294967295", "leal"},
      {"i32", "i16 signext %a", "%x = sext i16 %a to i32\n%r = add i32 %x, 1", "leal"},
      {"i64", "i32 %a, i64 %b", "%s = add nsw i32 %a, 5\n%x = sext i32 %s to i64\n%r = add i64 %x, %b", "movslq leaq"},
      {"i16", "i16 %a", "%m = mul i16 %a, 9\n%r = add i16 %m, 42", "leal"},
  });
}

TEST_CASE("a shift updates memory in place") {
  check_selections(
      {{"void", "ptr %p, i16 %n",
        "%x = load i16, ptr %p\n%y = call i16 @llvm.fshl(i16 %x, i16 %x, i16 %n)\nstore i16 %y, ptr %p", "rolw"}});
}

TEST_CASE("no copy is spared by computing a link of a carry chain twice") {
  check_selections(
      {{"i128", "i128 %a, i128 %b", "%d = sub i128 5, %a\n%r = sub i128 %d, %b", "xorl movl subq sbbq subq sbbq"}});
}

TEST_CASE("an lea that overwrites its base becomes an add") {
  check_selections({{"i32", "i32 %a, i32 %b", "%s = add i32 %a, %b\n%r = mul i32 %s, 100", "addl imull"}});
}

} // namespace egc::test::x86
