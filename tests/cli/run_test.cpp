#include "tests/support/compile.h"
#include "tests/support/process.h"

#include <doctest/doctest.h>
#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

using namespace egc;

namespace {

const std::string scale = test::read_file(EGC_SOURCE_DIR "/examples/scale.ll");
const std::string scale_arguments = "--group-size 4 4xi32 i8:1,2,-3,4 10";
const std::string sum = R"(define { <2 x i8>, <2 x i1> } @sum(<2 x i8> %a, <2 x i8> %b) {
  %r = call { <2 x i8>, <2 x i1> } @llvm.sadd.with.overflow(<2 x i8> %a, <2 x i8> %b)
  ret { <2 x i8>, <2 x i1> } %r })";

test::ProcessResult run_ir(std::string_view ir, const std::string& arguments) {
  std::vector<std::string> command{EGC_BINARY_DIR "/egc", "run", "-"};
  for (const llvm::StringRef word : llvm::split(arguments, ' ')) command.push_back(word.str());
  return test::run_process(command, ir);
}

void check_fails(std::string_view ir, const std::string& arguments, const char* message) {
  const test::ProcessResult result = run_ir(ir, arguments);
  CHECK(result.status == 1);
  CHECK(result.errors.c_str() == doctest::Contains(message));
}

} // namespace

TEST_CASE("egc run gives one result as IR and as code") {
  const std::string expected = "%out = 10,20,-30,40\n";
  CHECK(run_ir(scale, "-mtriple=amdgcn-- " + scale_arguments).output == expected);
  const std::string simulated = run_ir(scale, "-mtriple=amdgcn-- --simulate " + scale_arguments).output;
  CHECK(simulated.starts_with(expected));
  CHECK(simulated.find(" instructions executed\n") != std::string::npos);
  CHECK(simulated.ends_with(" cycles\noccupancy 10\n"));

  const test::TempDirectory directory;
  const std::string path = directory.write("llc.s", test::compile_with_llc(scale, test::target("amdgcn--", "gfx900")));
  const std::string traced =
      run_ir(scale, "-mtriple=amdgcn-- -mcpu=gfx900 --trace --asm " + path + " " + scale_arguments).output;
  CHECK(traced.c_str() == doctest::Contains(expected.c_str()));
  CHECK(traced.c_str() == doctest::Contains("s_endpgm"));

  const std::string results = "result 0 = 127,125\nresult 1 = 1,0\n";
  CHECK(run_ir(sum, "-128,0x7e b=-1").output == results);
  const std::string on_x86 = run_ir(sum, "-128,0x7e b=-1 --simulate").output;
  CHECK(on_x86.starts_with(results));
  CHECK(on_x86.ends_with(" instructions executed\n"));
}

TEST_CASE("egc run gives a kernel's code its constant variables") {
  const char* ir = R"(@table = addrspace(4) constant [2 x i32] [i32 5, i32 66]
    define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) {
      %at = getelementptr i32, ptr addrspace(4) @table, i32 %i
      %x = load i32, ptr addrspace(4) %at
      store i32 %x, ptr addrspace(1) %out
      ret void })";
  for (const std::string target : {"-march=amdgcn", "-march=r600 -mcpu=cypress"})
    CHECK(run_ir(ir, target + " --simulate 1xi32 1").output.starts_with("%out = 66\n"));
}

TEST_CASE("egc run takes given code for a body that it cannot read") {
  const test::TempDirectory directory;
  const std::string path = directory.write("f.s", "f:\n  leal 1(%rdi), %eax\n  retq\n");
  const char* ir = "define i32 @f(i32 %x) { %h = sitofp i32 %x to bfloat %y = fptosi bfloat %h to i32 ret i32 %y }";
  CHECK(run_ir(ir, "--asm " + path + " 4").output.starts_with("result = 5\n"));
  check_fails(ir, "--simulate 4", "bfloat");
}

TEST_CASE("egc run names what is wrong with its arguments") {
  check_fails(sum, "1", "takes 2 arguments, not 1");
  check_fails(sum, "1 256", "argument %b: 256 does not fit in 8 bits");
  check_fails(sum, "1 1,2,3", "3 values are given for 2 lanes");
  check_fails(sum, "1 1 -f other", "no function 'other'");
  check_fails(sum, "1 1 --groups 2", "not a kernel");
  check_fails(scale, "-mtriple=amdgcn-- 4 i8:1 1", "'4' is not a buffer");
  check_fails(scale, "-mtriple=amdgcn-- 999999999xi32 i8:1 1", "larger than the limit");
  check_fails(scale, "-mtriple=amdgcn-- --group-size 2000 1xi32 i8:1 1", "from 1 to 1024");
  check_fails(scale, "-mtriple=amdgcn-- --group-size 2 2xi32 i8:1 1", "at '%byte = load i8");
}

TEST_CASE("egc run takes several waves through a barrier in llc's code") {
  const char* reverse = R"(define amdgpu_kernel void @reverse(ptr addrspace(1) %out, ptr addrspace(3) %shared) {{
    %id = call i32 @llvm.{}.x()
    %mirror = sub i32 129, %id
    %mine = getelementptr i32, ptr addrspace(3) %shared, i32 %id
    %theirs = getelementptr i32, ptr addrspace(3) %shared, i32 %mirror
    %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
    store i32 %id, ptr addrspace(3) %mine
    call void @llvm.{}.barrier()
    %value = load i32, ptr addrspace(3) %theirs
    store i32 %value, ptr addrspace(1) %to
    ret void }})";
  std::string expected = "%out = ";
  for (unsigned value = 130; value-- > 0;) expected += fmt::format("{}{}", value, value > 0 ? ',' : '\n');
  const test::TempDirectory directory;
  for (const auto& [triple, cpu, id, barrier] : {std::array{"amdgcn--", "tahiti", "amdgcn.workitem.id", "amdgcn.s"},
                                                 std::array{"r600--", "cypress", "r600.read.tidig", "r600.group"}}) {
    const std::string ir = fmt::format(fmt::runtime(reverse), id, barrier);
    const std::string path = directory.write("llc.s", test::compile_with_llc(ir, test::target(triple, cpu)));
    const test::ProcessResult result =
        run_ir(ir, fmt::format("-mtriple={} -mcpu={} --asm {} --group-size 130 130xi32 130xi32", triple, cpu, path));
    CHECK_MESSAGE(result.output.starts_with(expected), std::string(cpu), ": ", result.errors);
  }
}
