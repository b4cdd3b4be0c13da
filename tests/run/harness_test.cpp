#include "tests/run/program.h"
#include "verify/run/interpreter/interpreter.h"

#include <doctest/doctest.h>

using namespace egc;

namespace {

/// Takes a second function as the compiled code of the first.
struct StandIn : run::Simulator {
  explicit StandIn(const test::Program& program) : program(program) {}

  run::Outcome run(const run::Launch& launch, run::Memory& memory, const run::RunOptions&) override {
    run::Launch other = launch;
    other.function = &program.functions[1];
    return run::interpret(program.library, other, memory).outcome;
  }

  const test::Program& program;
};

run::Verdict verdict_on(std::string_view source, std::string_view code) {
  auto kernel = [](std::string_view name, std::string_view body) {
    return fmt::format(
        "define amdgpu_kernel void @{}(ptr addrspace(1) %p, ptr addrspace(1) %q, i32 %x) {{ {} ret void }}", name,
        body);
  };
  const test::Program program(kernel("source", source) + kernel("code", code), test::target("amdgcn--"));
  StandIn simulator(program);
  return run::check_function(program.functions[0], program.library, simulator, {.trials = 40});
}

void check_caught(std::string_view source, std::string_view code, const char* failure) {
  CHECK(verdict_on(source, source).passed());
  CHECK(verdict_on(source, code).failure.c_str() == doctest::Contains(failure));
}

} // namespace

TEST_CASE("the harness finds a difference on an edge value") {
  check_caught("store i32 %x, ptr addrspace(1) %p",
               "%y = call i32 @llvm.smax(i32 %x, i32 -2147483646) store i32 %y, ptr addrspace(1) %p",
               "the bytes from %p+0");
}

TEST_CASE("the harness enforces the memory rules") {
  check_caught("store i8 0, ptr addrspace(1) %p, align 2", "store i16 0, ptr addrspace(1) %p", "writes %p+1");
  check_caught("%v = load i8, ptr addrspace(1) %p",
               "%v = load i8, ptr addrspace(1) %p store i8 %v, ptr addrspace(1) %p", "writes %p+0");
  check_caught("%v = load i8, ptr addrspace(1) %p, align 2", "%v = load i32, ptr addrspace(1) %p, align 2",
               "reads %p+2");
  check_caught("%v = load i64, ptr addrspace(1) %p, align 4", "%v = load i64, ptr addrspace(1) %p", "not aligned to 8");
  CHECK(verdict_on("%v = load i8, ptr addrspace(1) %p, align 4", "%v = load i32, ptr addrspace(1) %p").passed());
}

TEST_CASE("the harness wants volatile accesses kept") {
  const std::string first = "store volatile i8 0, ptr addrspace(1) %p ",
                    second = "store volatile i8 0, ptr addrspace(1) %q ";
  check_caught(first + first, first, "volatile store");
  check_caught(first + second, second + first, "volatile store");
  check_caught("%v = load volatile i8, ptr addrspace(1) %p, align 4", "%v = load i32, ptr addrspace(1) %p",
               "volatile load");
}

TEST_CASE("the harness ignores poison, padding and NaN payloads") {
  CHECK(verdict_on("%y = shl i32 1, %x store i32 %y, ptr addrspace(1) %p",
                   "%n = and i32 %x, 31 %y = shl i32 1, %n store i32 %y, ptr addrspace(1) %p")
            .passed());
  CHECK(verdict_on("store i3 1, ptr addrspace(1) %p", "store i8 249, ptr addrspace(1) %p").passed());
  const char* nan = "%y = fpext half 0xH7E00 to float store float %y, ptr addrspace(1) %p";
  CHECK(verdict_on(nan, "store i32 -1, ptr addrspace(1) %p").passed());
  check_caught(nan, "store i32 2139095040, ptr addrspace(1) %p", "the bytes from");
}

TEST_CASE("the harness finds inputs for indices, packed loads and races") {
  for (const char* body : {"%a = getelementptr i64, ptr addrspace(1) %p, i32 %x store i64 1, ptr addrspace(1) %a",
                           "%v = load <3 x i1>, ptr addrspace(1) %p store <3 x i1> %v, ptr addrspace(1) %q",
                           "%i = call i32 @llvm.amdgcn.workitem.id.x() store i32 %i, ptr addrspace(1) %p"})
    CHECK(verdict_on(body, body).compared == 40);
  CHECK_FALSE(verdict_on("%y = udiv i32 %x, 0", "").passed());
}
