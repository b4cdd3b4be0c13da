#include "tests/support/process.h"

#include <doctest/doctest.h>

using namespace egc::test;

namespace {

std::string kernel(const char* name, const char* value) {
  return std::string("define amdgpu_kernel void @") + name + "(ptr addrspace(1) %p, i32 %x) {\n  store i32 " + value +
         ", ptr addrspace(1) %p\n  ret void\n}\n";
}

ProcessResult egc_command(std::vector<std::string> arguments, std::string_view input) {
  arguments.insert(arguments.begin(), EGC_BINARY_DIR "/egc");
  arguments.insert(arguments.end(), {"-mtriple=amdgcn--", "-mcpu=tonga"});
  return run_process(arguments, input);
}

const std::string two_kernels = kernel("a", "%x") + kernel("b", "1");

} // namespace

TEST_CASE("egc verify proves egc's own code by default") {
  const ProcessResult result = egc_command({"verify", "-", "-j", "2"}, two_kernels);
  CHECK(result.output == "a: proved\nb: proved\n2 proved, 0 tested, 0 refuted, 0 unsupported\n");
  CHECK(result.status == 0);
}

TEST_CASE("egc verify gives each function its verdict, and fails on any that is refuted or unsupported") {
  const TempDirectory folder;
  std::string saved = "\xef\xbb\xbf";
  for (const char letter : egc_command({"compile"}, two_kernels).output)
    saved += letter == '\n' ? "\r\n" : std::string(1, letter);
  const std::string path = folder.write("code.s", saved);

  const ProcessResult wrong = egc_command({"verify", "-", path}, kernel("a", "%x") + kernel("b", "2"));
  CHECK(wrong.output.starts_with("a: proved\nb: refuted: the bytes from %p+0 are 01000000"));
  CHECK(wrong.output.ends_with("\n1 proved, 0 tested, 1 refuted, 0 unsupported\n"));
  CHECK(wrong.status == 1);

  const ProcessResult unknown =
      egc_command({"verify", "-"}, two_kernels + "define amdgpu_kernel void @c(i256 %x) {\n  ret void\n}\n");
  CHECK(unknown.output.c_str() == doctest::Contains("i256"));
  CHECK(unknown.output.ends_with("\n2 proved, 0 tested, 0 refuted, 1 unsupported\n"));
  CHECK(unknown.status == 1);
}

TEST_CASE("checking leaves the code as it is") {
  for (const char* option : {"--verify", "-verify-machineinstrs"}) {
    const ProcessResult result = egc_command({"compile", option}, two_kernels);
    CHECK(result.status == 0);
    CHECK(result.errors.empty());
    CHECK(result.output == egc_command({"compile"}, two_kernels).output);
  }
}
