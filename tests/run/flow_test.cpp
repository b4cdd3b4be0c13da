// The interpreter beyond one block and one work-item.

#include "tests/run/program.h"
#include "verify/run/trials/trial_maker.h"
#include "verify/run/user_inputs.h"
#include "verify/run/values.h"

#include <doctest/doctest.h>

using namespace egc;

namespace {

/// What the first function returns or leaves in its buffers, or else why it is undefined.
std::string run_text(std::string_view text, std::vector<std::string> arguments, std::vector<unsigned> groups = {},
                     std::vector<unsigned> group_size = {}) {
  const test::Program program(text, test::target("amdgcn--", "gfx900"));
  const ir::Function& function = program.functions[0];
  run::UserInputs inputs(function, arguments, groups, group_size);
  try {
    const run::Interpretation result = run::interpret(program.library, inputs.launch, inputs.memory);
    if (!function.is_kernel)
      return run::format_value(function.results[0].type, result.outcome.results[0], result.open_results[0]);
    return inputs.describe_buffers(&result.open_memory) + (result.depends_on_order ? "in some order" : "");
  } catch (const run::UndefinedBehaviour& error) {
    return error.what();
  }
}

/// A kernel in which %id is the work-item's id and %own its element of %out.
std::string kernel(std::string_view body) {
  return fmt::format(R"(@shared = internal addrspace(3) global [4 x i32] poison
    define amdgpu_kernel void @k(ptr addrspace(1) %out) {{
      %id = call i32 @llvm.amdgcn.workitem.id.x()
      %own = getelementptr i32, ptr addrspace(1) %out, i32 %id
      {} ret void }})",
                     body);
}

void check_says(const std::string& result, const char* part) {
  CHECK(result.c_str() == doctest::Contains(part));
}

unsigned defined_trials(std::string_view text) {
  const test::Program program(text, test::target("amdgcn--", "gfx900"));
  run::TrialMaker maker(program.functions[0], program.library, 1);
  unsigned count = 0;
  for (unsigned i = 0; i < 20; ++i) count += maker.next().has_value();
  return count;
}

} // namespace

TEST_CASE("the phis of a block take their values at once") {
  const char* swaps = R"(define i32 @f(i32 %n) { entry: br label %loop
    loop: %a = phi i32 [1, %entry], [%b, %loop]
      %b = phi i32 [2, %entry], [%a, %loop]
      %i = phi i32 [0, %entry], [%next, %loop]
      %next = add i32 %i, 1
      %more = icmp ne i32 %next, %n
      br i1 %more, label %loop, label %end
    end: ret i32 %a })";
  CHECK(run_text(swaps, {"3"}) == "1");
  CHECK(run_text(swaps, {"4"}) == "2");
  check_says(run_text(swaps, {"0"}), "has not ended");
}

TEST_CASE("a switch on poison and an unreachable are undefined") {
  const char* text = R"(define i8 @f(i8 %x) { %y = add nuw i8 %x, 1
      switch i8 %y, label %other [i8 1, label %one i8 2, label %never]
    one: ret i8 10
    never: unreachable
    other: ret i8 20 })";
  CHECK(run_text(text, {"0"}) == "10");
  CHECK(run_text(text, {"7"}) == "20");
  check_says(run_text(text, {"1"}), "unreachable");
  check_says(run_text(text, {"255"}), "depends on poison");
}

TEST_CASE("each call has its own stack slots, which start undefined") {
  const char* factorial = R"(define i32 @f(i32 %n) { %slot = alloca i32, addrspace(5)
      %last = icmp eq i32 %n, 0
      br i1 %last, label %end, label %more
    more: store i32 %n, ptr addrspace(5) %slot
      %less = sub i32 %n, 1
      %rest = call i32 @f(i32 %less)
      %kept = load i32, ptr addrspace(5) %slot
      %product = mul i32 %rest, %kept
      ret i32 %product
    end: ret i32 1 })";
  CHECK(run_text(factorial, {"5"}) == "120");
  CHECK(run_text("define i8 @f() { %s = alloca i8, addrspace(5) %v = load i8, ptr addrspace(5) %s ret i8 %v }", {}) ==
        "poison");
}

TEST_CASE("a variable holds its initialiser, which may point to another") {
  CHECK(run_text(R"(define i16 @f() { %p = load ptr addrspace(4), ptr addrspace(4) @pointer
      %v = load i16, ptr addrspace(4) %p
      ret i16 %v }
    @table = addrspace(4) constant [2 x i16] [i16 5, i16 6]
    @pointer = addrspace(4) constant ptr addrspace(4) getelementptr (i8, ptr addrspace(4) @table, i64 2))",
                 {}) == "6");
}

TEST_CASE("a barrier orders the work-items of one group only") {
  auto reversal = [](std::string_view between) {
    return kernel(fmt::format(R"(%mine = getelementptr i32, ptr addrspace(3) @shared, i32 %id
      store i32 %id, ptr addrspace(3) %mine
      {}
      %other = sub i32 3, %id
      %theirs = getelementptr i32, ptr addrspace(3) @shared, i32 %other
      %v = load i32, ptr addrspace(3) %theirs
      store i32 %v, ptr addrspace(1) %own)",
                              between));
  };
  const char* barrier = "call void @llvm.amdgcn.s.barrier()";
  CHECK(run_text(reversal(barrier), {"4xi32"}, {2}, {4}) == "%out = 3,2,1,0\n");
  CHECK(run_text(reversal(barrier), {"4xi32"}, {1}, {3}) == "%out = poison,2,1,0\n");
  check_says(run_text(reversal(""), {"4xi32"}, {1}, {4}), "race");
  const std::string count = kernel(fmt::format(
      "%v = load i32, ptr addrspace(1) %out {} %w = add i32 %v, 1 store i32 %w, ptr addrspace(1) %out", barrier));
  CHECK(run_text(count, {"1xi32"}, {1}, {1}) == "%out = 1\n");
  check_says(run_text(count, {"1xi32"}, {2}, {1}), "race");
}

TEST_CASE("atomics do not race, but their order may show") {
  const std::string add = "%old = atomicrmw add ptr addrspace(1) %out, i32 %id monotonic ";
  CHECK(run_text(kernel(add), {"1xi32"}, {2}, {4}) == "%out = 12\n");
  check_says(run_text(kernel(add + "atomicrmw xor ptr addrspace(1) %out, i32 1 monotonic"), {"1xi32"}, {1}, {4}),
             "in some order");
  check_says(
      run_text(kernel(add + "%p = getelementptr i32, ptr addrspace(1) %own, i32 1 store i32 %old, ptr addrspace(1) %p"),
               {"5xi32"}, {1}, {4}),
      "in some order");
  check_says(run_text(kernel(add + "load i32, ptr addrspace(1) %out"), {"1xi32"}, {1}, {4}), "race");
}

TEST_CASE("trials follow loaded pointers and keep loops short") {
  CHECK(defined_trials(R"(define amdgpu_kernel void @k(ptr addrspace(1) %head) { entry: br label %loop
    loop: %node = phi ptr addrspace(1) [%head, %entry], [%next, %loop]
      %next = load ptr addrspace(1), ptr addrspace(1) %node
      %field = getelementptr i8, ptr addrspace(1) %node, i64 8
      store i32 1, ptr addrspace(1) %field
      %more = icmp ne ptr addrspace(1) %next, null
      br i1 %more, label %loop, label %end
    end: ret void })") == 20);
  CHECK(defined_trials(R"(define amdgpu_kernel void @k(ptr addrspace(1) %p, i64 %n) { entry: br label %loop
    loop: %i = phi i64 [0, %entry], [%next, %loop]
      %at = getelementptr i32, ptr addrspace(1) %p, i64 %i
      store i32 1, ptr addrspace(1) %at
      %next = add i64 %i, 1
      %more = icmp ne i64 %next, %n
      br i1 %more, label %loop, label %end
    end: ret void })") == 20);
}
