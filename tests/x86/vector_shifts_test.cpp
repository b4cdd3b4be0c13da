// Shifts, funnel shifts, counts, reversals and constant division of lanes, and tests of remainders.

#include "tests/x86/support.h"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace egc::test::x86 {

namespace {

/// A body that makes %r from %a, %b and %c, all of the type `{T}`, whose lanes are `{L}` and whose tests are `{B}`. It
/// may read %n, which is %c cut down to amounts in range, and its splat %s. The other fields are constants.
struct Case {
  const char *name, *body;
};

constexpr Case shift_cases[] = {
    {"by lanes", "%r = {op} {T} %a, %n"},
    {"by any lanes", "%r = {op} {T} %a, %c"},
    {"by a splat", "%r = {op} {T} %a, %s"},
    {"by constants", "%r = {op} {T} %a, {amounts}"},
    {"by two constants", "%r = {op} {T} %a, {two}"},
    {"by one constant", "%r = {op} {T} %a, splat ({L} 3)"},
    {"after another", "%t = shl {T} %a, {two}\n %r = {op} {T} %t, {amounts}"},
};

constexpr Case funnel_cases[] = {
    {"by lanes", "%r = call {T} @llvm.{op}({T} %a, {T} %b, {T} %c)"},
    {"by a splat", "%r = call {T} @llvm.{op}({T} %a, {T} %b, {T} %s)"},
    {"by constants", "%r = call {T} @llvm.{op}({T} %a, {T} %b, {T} {amounts})"},
    {"rotation", "%r = call {T} @llvm.{op}({T} %a, {T} %a, {T} %c)"},
    {"rotation by half", "%r = call {T} @llvm.{op}({T} %a, {T} %a, {T} splat ({L} {half}))"},
};

constexpr Case division_cases[] = {
    {"by 7", "%r = {op} {T} %a, splat ({L} 7)"},
    {"by powers", "%r = {op} {T} %a, {powers}"},
    {"by any", "%r = {op} {T} %a, {divisors}"},
};

constexpr Case other_cases[] = {
    {"ctpop", "%r = call {T} @llvm.ctpop({T} %a)"},
    {"ctlz", "%t = lshr {T} %a, %n\n %r = call {T} @llvm.ctlz({T} %t, i1 0)"},
    {"cttz", "%t = shl {T} %a, %n\n %r = call {T} @llvm.cttz({T} %t, i1 0)"},
    {"bitreverse", "%r = call {T} @llvm.bitreverse({T} %a)"},
    {"joined shifts", "%m = sub {T} splat ({L} {width}), %n\n %u = shl {T} %a, %n\n %d = lshr {T} %b, %m\n"
                      "%r = or {T} %u, %d"},
    {"shifted divisor", "%d = shl {T} splat ({L} 2), {two}\n %r = urem {T} %a, %d"},
};

// Few random numbers are multiples, so each of these makes one and, at random, moves it.
constexpr Case multiple_cases[] = {
    {"unsigned test", "%m = urem {T} %near, {divisors}\n %e = icmp eq {T} %m, zeroinitializer\n"
                      "%r = sext {B} %e to {T}"},
    {"remainder test", "%m = urem {T} %near, {divisors}\n %e = icmp ne {T} %m, splat ({L} 1)\n"
                       "%r = sext {B} %e to {T}"},
    {"signed test", "%m = srem {T} %near, {divisors}\n %e = icmp eq {T} %m, zeroinitializer\n"
                    "%r = sext {B} %e to {T}"},
    {"unsigned exact", "%r = udiv exact {T} %multiple, {divisors}"},
    {"signed exact", "%r = sdiv exact {T} %multiple, {divisors}"},
};
constexpr std::string_view near_multiple = "%q = ashr {T} %a, splat ({L} {half})\n %multiple = mul {T} %q, {divisors}\n"
                                           "%step = and {T} %b, splat ({L} 1)\n %near = add {T} %multiple, %step\n";

constexpr std::string_view amounts_in_range =
    "%n = and {T} %c, splat ({L} {last})\n %s = shufflevector {T} %n, {T} poison, <{lanes} x i32> zeroinitializer\n";

std::string cycling(Shape shape, const std::vector<int>& values) {
  std::vector<std::string> lanes;
  lanes.reserve(shape.lanes);
  for (unsigned i = 0; i < shape.lanes; ++i)
    lanes.push_back(fmt::format("i{} {}", shape.width, values[i % values.size()]));
  return fmt::format("<{}>", fmt::join(lanes, ", "));
}

void add_case(Functions& functions, Shape shape, const Case& one, std::string_view operation = "",
              std::string_view start = amounts_in_range) {
  using fmt::arg;
  const int last = int(shape.width) - 1;
  const std::string type = shape.type();
  functions.add(fmt::format("{} {}", operation, one.name), type, fmt::format("{0} %a, {0} %b, {0} %c", type),
                fmt::format(fmt::runtime(std::string(start) + one.body), arg("op", operation), arg("T", type),
                            arg("L", fmt::format("i{}", shape.width)), arg("B", shape.at_width(1)),
                            arg("lanes", shape.lanes), arg("width", shape.width), arg("half", shape.width / 2),
                            arg("last", last), arg("amounts", cycling(shape, {last, 0, 1, 5, 2})),
                            arg("two", cycling(shape, {1, 4, 4})), arg("powers", cycling(shape, {-4, 1, 2, 64})),
                            arg("divisors", cycling(shape, {14, -6, 1, 7, 16, 3, -128, 100}))));
}

std::string every_case(const std::vector<Shape>& shapes) {
  Functions functions;
  for (const Shape shape : shapes) {
    for (const char* shift : {"shl", "lshr", "ashr"})
      for (const Case& one : shift_cases) add_case(functions, shape, one, shift);
    for (const char* funnel : {"fshl", "fshr"})
      for (const Case& one : funnel_cases) add_case(functions, shape, one, funnel);
    for (const char* division : {"udiv", "urem", "sdiv", "srem"})
      for (const Case& one : division_cases) add_case(functions, shape, one, division);
    for (const Case& one : other_cases) add_case(functions, shape, one);
    for (const Case& one : multiple_cases) add_case(functions, shape, one, "", near_multiple);
    if (shape.width > 8) add_case(functions, shape, {"bswap", "%r = call {T} @llvm.bswap({T} %a)"});
  }
  return functions.ir();
}

Mnemonics chosen(std::string_view type, std::string_view body, const std::string& cpu_name = "x86-64") {
  return selected(
      fmt::format(fmt::runtime("define {T} @f({T} %a, {T} %b) {{\n" + std::string(body) + "\nret {T} %r }}"),
                  fmt::arg("T", type)),
      "", cpu(cpu_name));
}

} // namespace

TEST_CASE("lanes are shifted, counted, reversed and divided by constants") {
  const std::vector<Shape> native{{16, 8}, {8, 16}, {4, 32}, {2, 64}};
  check_compiled(every_case(native), "x86-64");
  check_compiled(every_case(native), "penryn");
  check_compiled(every_case({{4, 8}, {3, 32}, {12, 16}}), "core2");
}

TEST_CASE("a scalar's remainder is tested, and an exact quotient found, by an inverse") {
  Functions functions;
  for (const unsigned width : {8, 16, 32, 64})
    for (const int divisor : {3, 14, -6, 64, 100}) {
      const std::string type = fmt::format("i{}", width);
      const std::string start = fmt::format("%q = ashr {0} %a, {1}\n %multiple = mul {0} %q, {2}\n"
                                            "%step = and {0} %b, 3\n %near = add {0} %multiple, %step\n",
                                            type, width / 2, divisor);
      const std::string arguments = fmt::format("{0} %a, {0} %b", type);
      for (const char sign : {'u', 's'}) {
        for (const int rest : {0, 2})
          functions.add("test", "i1", arguments,
                        fmt::format("{0}%m = {1}rem {2} %near, {3}\n %r = icmp eq {2} %m, {4}", start, sign, type,
                                    divisor, rest));
        functions.add("exact", type, arguments,
                      fmt::format("{}%r = {}div exact {} %multiple, {}", start, sign, type, divisor));
      }
    }
  check_compiled(functions.ir(), "x86-64");
  CHECK(chosen("i32", "%r = sdiv exact i32 %a, 24") == Mnemonics{"sarl", "imull"});
  CHECK(selected("define i1 @f(i32 %a) { %m = urem i32 %a, 5\n %r = icmp eq i32 %m, 0\n ret i1 %r }").front() ==
        "imull");
}

TEST_CASE("a shift of lanes takes a count, a product or a table") {
  CHECK(
      chosen("<8 x i16>", "%s = shufflevector {T} %b, {T} poison, <8 x i32> zeroinitializer\n %r = ashr {T} %a, %s") ==
      Mnemonics{"pand", "psraw"});
  CHECK(chosen("<4 x i32>", "%r = shl {T} %a, %b", "penryn") == Mnemonics{"pslld", "paddd", "cvttps2dq", "pmulld"});
  CHECK(chosen("<8 x i16>", "%r = shl {T} %a, %b", "core2") == Mnemonics{"pmullw", "paddw", "pshufb", "pmullw"});
  CHECK(chosen("<4 x i16>", "%r = lshr {T} %a, <i16 1, i16 2, i16 poison, i16 9>") == Mnemonics{"pmulhuw"});
  CHECK(chosen("<4 x i8>", "%r = ashr {T} %a, <i8 0, i8 1, i8 2, i8 3>") ==
        Mnemonics{"punpcklbw", "pmulhw", "packsswb"});
  CHECK(chosen("<2 x i64>", "%r = call {T} @llvm.fshl({T} %a, {T} %a, {T} splat (i64 32))") == Mnemonics{"pshufd"});
}

TEST_CASE("counts and quotients of lanes stay in vector registers") {
  CHECK(std::ranges::count(chosen("<4 x i32>", "%r = call {T} @llvm.ctlz({T} %a, i1 0)"), "cvtdq2ps") == 1);
  CHECK(chosen("<4 x i32>", "%r = call {T} @llvm.bswap({T} %a)", "core2") == Mnemonics{"pshufb"});
  CHECK(chosen("<8 x i16>", "%r = udiv {T} %a, splat (i16 7)") == Mnemonics{"paddusw", "pmulhuw", "psrlw"});
  CHECK(chosen("<3 x i32>", "%r = urem {T} %a, <i32 2, i32 4, i32 8>") == Mnemonics{"pand"});
}

TEST_CASE("a division that is defined only for some operands is not carried out") {
  CHECK(chosen("<4 x i1>", "%r = sdiv {T} %a, %b").empty());
  CHECK(chosen("<4 x i32>", "%r = udiv {T} %a, %a").empty());
  CHECK(std::ranges::count(chosen("i32", "%d = shl i32 4, %b\n %r = udiv i32 %a, %d"), "divl") == 0);
  CHECK(std::ranges::count(chosen("i32", "%q = sdiv i32 %a, %b\n %p = mul i32 %b, %q\n %r = sub i32 %a, %p"),
                           "imull") == 0);
}

} // namespace egc::test::x86
