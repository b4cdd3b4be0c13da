#include "isel/pipeline.h"
#include "targets/evergreen/backend.h"
#include "targets/evergreen/encode.h"
#include "tests/evergreen/kernels.h"
#include "tests/support/process.h"

#include <doctest/doctest.h>

#include <filesystem>

using namespace egc;
using namespace egc::test;

namespace {

std::string llc(const std::string& ir, const std::string& cpu, const char* option) {
  const ProcessResult result =
      run_process({llvm_tool("llc"), "-mtriple=r600--", "-mcpu=" + cpu, option, "-o", "-"}, ir);
  REQUIRE_MESSAGE(result.status == 0, result.errors);
  return result.output;
}

void check_encoding(const std::string& ir, const std::string& cpu) {
  const auto target = evergreen::backend().make_target(evergreen::library(), {"r600--", cpu});
  const std::string ours = evergreen::encode_listing(llc(ir, cpu, "-asm-verbose=false"), *target, cpu);
  const std::string theirs = llc(ir, cpu, "-filetype=obj");
  const std::size_t first_difference = std::ranges::mismatch(ours, theirs).in1 - ours.begin();
  CHECK(first_difference == theirs.size());
  CHECK(ours.size() == theirs.size());
}

/// What the corpus lacks.
constexpr const char* rarer_instructions = R"(
@table = addrspace(4) constant [4 x i32] [i32 1, i32 20, i32 33, i32 4]
define amdgpu_kernel void @memory(ptr addrspace(1) %out, ptr addrspace(3) %shared, i32 %i, i32 %j) {
  %array = alloca [40 x i32], addrspace(5)
  %entry = getelementptr i32, ptr addrspace(4) @table, i32 %i
  %a = load i32, ptr addrspace(4) %entry
  %to = getelementptr i32, ptr addrspace(5) %array, i32 %i
  %from = getelementptr i32, ptr addrspace(5) %array, i32 %j
  store volatile i32 %a, ptr addrspace(5) %to
  %b = load volatile i32, ptr addrspace(5) %from
  %c = atomicrmw add ptr addrspace(3) %shared, i32 %b monotonic
  %d = atomicrmw umax ptr addrspace(3) %shared, i32 %c monotonic
  call void @llvm.r600.group.barrier()
  %e = atomicrmw sub ptr addrspace(1) %out, i32 %c monotonic
  ret void
}
define amdgpu_kernel void @floats(ptr addrspace(1) %out, float %x, float %y) {
  %a = call float @llvm.sin(float %x)
  %b = call float @llvm.cos(float %a)
  %c = call float @llvm.pow(float %b, float %y)
  %d = call float @llvm.fma(float %c, float %x, float %y)
  %e = call float @llvm.floor(float %d)
  %f = call float @llvm.r600.recipsqrt.clamped(float %e)
  %g = call float @llvm.maxnum(float %f, float %x)
  %h = fptrunc float %g to half
  store half %h, ptr addrspace(1) %out
  ret void
})";

} // namespace

TEST_CASE("encoding llc's listing gives llc's object") {
  check_encoding(rarer_instructions, "cypress");
  check_encoding(instruction_sampler(false), "redwood");
}

TEST_CASE("encoding llc's listings of the corpus gives llc's objects") {
  const auto folder = shared_path("corpus/evergreen");
  if (!folder) return;
  for (const auto& file : std::filesystem::directory_iterator(*folder)) {
    INFO(file.path().filename().string());
    const std::string ir = read_file(file.path());
    check_encoding(ir, "cypress");
    // The CPUs' code differs only in branches.
    if (occurrences(ir, " br ") > 0) check_encoding(ir, "redwood");
  }
}

TEST_CASE("egc's object has its kernels, its tables and their relocations") {
  const TargetedModule source = read_text_for(rarer_instructions, test::evergreen());
  const CompiledModule compiled =
      compile_module(source.module, source.backend, source.library, {.target = source.options, .object = true});
  REQUIRE(compiled.errors.empty());
  const std::string shown = run_process({llvm_tool("llvm-readelf"), "-hsr", "-"}, compiled.object).output;
  for (const char* part : {"cypress", "R_AMDGPU_ABS32", " memory\n", " floats\n", " table\n"})
    CHECK_MESSAGE(occurrences(shown, part) > 0, part);
}

TEST_CASE("tables of any length and contents can follow the code in an object") {
  const TargetedModule source = read_text_for(R"(
    @odd = addrspace(4) constant [5 x i8] c"ab:;c", align 1
    @next = addrspace(4) constant [2 x i32] [i32 1, i32 2]
    define amdgpu_kernel void @f() { ret void })",
                                              test::evergreen());
  const CompiledModule compiled =
      compile_module(source.module, source.backend, source.library, {.target = source.options, .object = true});
  CHECK(occurrences(compiled.object, "ab:;c") == 1);
}
