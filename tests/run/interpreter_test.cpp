#include "verify/run/interpreter/interpreter.h"

#include "tests/run/program.h"
#include "verify/run/random.h"
#include "verify/run/values.h"

#include <doctest/doctest.h>

using namespace egc;

namespace {

/// The value of %r after some instructions.
std::string value_of(std::string_view type, std::string_view body) {
  const test::Program program(fmt::format("define {0} @f() {{ {1} ret {0} %r }}", type, body));
  const ir::Function& function = program.functions[0];
  run::Memory memory;
  const run::Interpretation result = run::interpret(program.library, {&function}, memory);
  return run::format_value(function.results[0].type, result.outcome.results[0], result.open_results[0]);
}

void check_undefined(std::string_view body, const char* reason) {
  CHECK_THROWS_WITH_AS(value_of("i8", body), doctest::Contains(reason), run::UndefinedBehaviour);
}

} // namespace

TEST_CASE("a broken promise poisons its own lane only") {
  const std::pair<const char*, const char*> cases[] = {
      {"add nsw <2 x i8> <i8 127, i8 126>, splat (i8 1)", "poison,127"},
      {"add nuw <2 x i8> <i8 127, i8 -1>, splat (i8 1)", "-128,poison"},
      {"sub nuw <2 x i8> <i8 0, i8 1>, splat (i8 1)", "poison,0"},
      {"mul nsw <2 x i8> <i8 64, i8 -64>, splat (i8 2)", "poison,-128"},
      {"shl nsw <2 x i8> <i8 64, i8 -64>, splat (i8 1)", "poison,-128"},
      {"shl nuw <2 x i8> <i8 64, i8 -64>, splat (i8 1)", "-128,poison"},
      {"shl <2 x i8> splat (i8 1), <i8 7, i8 8>", "-128,poison"},
      {"ashr exact <2 x i8> <i8 -3, i8 -4>, splat (i8 1)", "poison,-2"},
      {"sdiv exact <2 x i8> <i8 -9, i8 10>, splat (i8 3)", "-3,poison"},
      {"trunc nuw <2 x i16> <i16 255, i16 256> to <2 x i8>", "-1,poison"},
      {"trunc nsw <2 x i16> <i16 255, i16 -128> to <2 x i8>", "poison,-128"},
      {"zext nneg <2 x i4> <i4 7, i4 8> to <2 x i8>", "7,poison"},
      {"fptoui <2 x half> <half 255.5, half 256.0> to <2 x i8>", "-1,poison"},
      {"call <2 x i8> @llvm.ctlz(<2 x i8> <i8 0, i8 1>, i1 true)", "poison,7"},
      {"call <2 x i8> @llvm.ctlz(<2 x i8> <i8 0, i8 1>, i1 false)", "8,7"},
      {"call <2 x i8> @llvm.abs(<2 x i8> <i8 -128, i8 -127>, i1 true)", "poison,127"},
      {"call <2 x i8> @llvm.umin(<2 x i8> <i8 poison, i8 5>, <2 x i8> zeroinitializer)", "poison,0"},
      {"select <2 x i1> <i1 true, i1 poison>, <2 x i8> splat (i8 1), <2 x i8> poison", "1,poison"}};
  for (const auto& [instruction, expected] : cases)
    CHECK(value_of("<2 x i8>", fmt::format("%r = {}", instruction)) == expected);
  CHECK(value_of("i8", "%r = or disjoint i8 3, 4") == "7");
  CHECK(value_of("i8", "%r = or disjoint i8 3, 2") == "poison");
  CHECK(value_of("i1", "%r = icmp samesign ult i8 1, -1") == "poison");
}

TEST_CASE("poison follows the lane that is chosen at run time") {
  auto extracted = [](std::string_view index) {
    return value_of(
        "i8", fmt::format("%i = freeze i64 {} %r = extractelement <3 x i8> <i8 4, i8 poison, i8 6>, i64 %i", index));
  };
  CHECK(extracted("2") == "6");
  CHECK(extracted("1") == "poison");
  CHECK(extracted("4") == "poison");
  CHECK(extracted("4294967296") == "poison");
  const char* last = "%r = call i8 @llvm.experimental.vector.extract.last.active(<2 x i8> <i8 4, i8 poison>, "
                     "<2 x i1> <i1 {}, i1 false>, i8 poison)";
  CHECK(value_of("i8", fmt::format(fmt::runtime(last), true)) == "4");
  CHECK(value_of("i8", fmt::format(fmt::runtime(last), false)) == "poison");
}

TEST_CASE("undefined behaviour is reported") {
  check_undefined("%r = udiv i8 1, 0", "division by zero");
  check_undefined("%r = urem i8 1, poison", "poison");
  check_undefined("%r = srem i8 -128, -1", "overflows");
  check_undefined("%r = load i8, ptr null", "in no buffer");
  check_undefined("%r = load i8, ptr poison", "the address is poison");
}

TEST_CASE("what the interpreter lacks is not called undefined") {
  for (const char* body : {"%p = inttoptr i64 16 to ptr %r = call i8 %p()",
                           "%n = freeze i32 4 %s = alloca i8, i32 %n %r = load i8, ptr %s"})
    CHECK_THROWS_WITH_AS(value_of("i8", body), doctest::Contains("not supported"), run::Unsupported);
}

TEST_CASE("the last active lane is the one that a plain loop finds") {
  run::Random random(1);
  for (unsigned lanes = 1; lanes <= max_lanes; ++lanes) {
    const test::Program program(fmt::format(R"(define i8 @f(<{0} x i8> %v, <{0} x i1> %m) {{
      %r = call i8 @llvm.experimental.vector.extract.last.active(<{0} x i8> %v, <{0} x i1> %m, i8 7)
      ret i8 %r }})",
                                            lanes));
    for (unsigned trial = 0; trial < 8; ++trial) {
      const llvm::APInt data = random.bits(8 * lanes), mask = random.edge(lanes);
      std::uint64_t expected = 7;
      for (unsigned lane = 0; lane < lanes; ++lane)
        if (mask[lane]) expected = data.extractBitsAsZExtValue(8, 8 * lane);
      run::Memory memory;
      const run::Launch launch{program.functions.data(), {data, mask}};
      CHECK(run::interpret(program.library, launch, memory).outcome.results[0].getZExtValue() == expected);
    }
  }
}

TEST_CASE("a float of each type is read and printed in its own format") {
  for (const char* name : {"half", "float", "double", "x86_fp80", "fp128"}) {
    const test::Program program(fmt::format("define {0} @f({0} %x) {{ %r = fneg {0} %x ret {0} %r }}", name));
    const ir::Type& type = program.functions[0].arguments[0].type;
    run::Memory memory;
    const run::Launch launch{program.functions.data(), {run::parse_lane(type, "2.5")}};
    CHECK(run::format_value(type, run::interpret(program.library, launch, memory).outcome.results[0]) == "-2.5");
    CHECK(run::type_name(type) == name);
  }
}
