#include "tests/cli/compile.h"

#include <doctest/doctest.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

using namespace egc::test;

namespace {

const std::string kernel = EGC_SOURCE_DIR "/examples/overflow.ll";
const std::string function = "define i32 @good(i32 %x) {\n  %y = add i32 %x, 1\n  ret i32 %y\n}\n";
const std::string unsupported = "define i256 @wide(i256 %x) {\n  ret i256 %x\n}\n";

} // namespace

TEST_CASE("the examples compile on their targets") {
  CHECK(has(compile({"-mtriple=amdgcn--", "-mcpu=gfx900", kernel, "-o", "-"}).output, "s_endpgm"));
  CHECK(has(compile({"-mtriple=r600--", "-mcpu=cypress", kernel, "-o", "-"}).output, "CF_END"));
  CHECK(has(compile({EGC_SOURCE_DIR "/examples/last-positive.ll", "-o", "-"}).output, "pmovmskb"));
}

TEST_CASE("llc's ways to name a target agree") {
  const std::string ir = read_file(kernel);
  const std::string expected = compile({"-mtriple=amdgcn--", "-mcpu=tahiti"}, ir).output;
  REQUIRE(has(expected, "buffer_store_dword"));
  CHECK(compile({"-march=amdgcn"}, ir).output == expected);
  CHECK(compile({"--mtriple", "amdgcn", "-O2", "-filetype=asm", "-"}, ir).output == expected);
  CHECK(compile({"-march=amdgcn", "-verify-machineinstrs", "-enable-unsafe-fp-math"}, ir).output == expected);
  CHECK(compile({}, "target triple = \"amdgcn--\"\n" + ir).output == expected);
  CHECK(compile({"-march=amdgcn"}, "target triple = \"r600--\"\n" + ir).output == expected);
}

TEST_CASE("the output is named as llc names it") {
  const TempDirectory folder;
  REQUIRE(compile({folder.write("a.ll", function)}).status == 0);
  CHECK(has(read_file(folder.path("a.s")), "good:"));
  REQUIRE(compile({folder.write("b.txt", function)}).status == 0);
  CHECK(has(read_file(folder.path("b.txt.s")), "good:"));
}

TEST_CASE("an output that is a link is written through") {
  const TempDirectory folder;
  REQUIRE_FALSE(llvm::sys::fs::create_link(folder.write("real.s", "old"), folder.path("link.s")));
  REQUIRE(compile({"-o", folder.path("link.s")}, function).status == 0);
  CHECK(has(read_file(folder.path("real.s")), "good:"));
}

TEST_CASE("bad input gets its place and cause, and no output") {
  check_refused({}, "define i32 @f() {\n  ret i32 %nothing\n}\n", {"in.ll:2:", "%nothing"});
  check_refused({"-mtriple=amdgcn--", "-mcpu=gfx9999"}, "", {"gfx9999"});
  check_refused({"-mtriple=r600--", "-mcpu=poplar"}, "", {"poplar"});
  check_refused({"-mcpu=z80"}, function, {"z80"});
  check_refused({"-mtriple=riscv64"}, function, {"riscv64"});
  check_refused({}, "define void @f() \"target-cpu\"=\"z80\" {\n  ret void\n}\n", {"'f'", "z80"});
  check_refused({}, "define i128 @f(ptr %p) {\n  %old = atomicrmw add ptr %p, i128 1 monotonic\n  ret i128 %old\n}\n",
                {"'f'", "%old = atomicrmw"});
  check_refused({}, function + unsupported, {"in.ll", "'wide'", "i256"});
  check_refused({}, "define void @f() {\n  call void asm \"nop\", \"r\"(i32 0)\n  ret void\n}\n", {"'f'", "asm"});
}

TEST_CASE("a failure leaves an existing output as it was, and --keep-going writes the other functions") {
  const TempDirectory folder;
  const std::string output = folder.write("out.s", "old");
  CHECK(compile({"-o", output}, unsupported + function).status == 1);
  CHECK(read_file(output) == "old");
  CHECK(compile({"--keep-going", "-o", output}, unsupported + function).status == 1);
  CHECK(has(read_file(output), "good:"));
  CHECK_FALSE(has(read_file(output), "wide"));
}

TEST_CASE("a file that cannot be read or written is an error, and bad usage has its own status") {
  const TempDirectory folder;
  CHECK(has(compile({folder.path("absent.ll")}).errors, "absent.ll"));
  CHECK(compile({"-o", folder.path("no/such/folder.s")}, function).status == 1);
  CHECK(compile({"-o", "/dev/full"}, function).status == 1);
  CHECK(compile({"-global-isel"}, function).status == 2);
}

TEST_CASE("timing the passes lists them, and leaves the code as it is") {
  const ProcessResult plain = compile({}, function), timed = compile({"-time-passes"}, function);
  CHECK(plain.errors.empty());
  CHECK(timed.output == plain.output);
  for (const char* pass : {"parse and verify", "extract", "allocate"}) CHECK(has(timed.errors, pass));
}

TEST_CASE("the RUN lines of the reference files work") {
  for (const char* name : {"extract-last-active", "load-local-i1", "saddo", "uitofp.f16"}) {
    const auto path = shared_path("reference/" + std::string(name) + ".ll");
    if (!path) return;
    const std::string text = read_file(*path);
    unsigned count = 0;
    for (llvm::StringRef rest = llvm::StringRef(text).split("RUN: llc ").second; !rest.empty();
         rest = rest.split("RUN: llc ").second, ++count) {
      std::vector<std::string> arguments;
      for (const llvm::StringRef word : llvm::split(rest.split('|').first, ' '))
        if (word.starts_with("-")) arguments.push_back(word.str());
      const ProcessResult result = compile(arguments, text);
      CHECK_MESSAGE(result.status == 0, *path, ": ", result.errors);
    }
    CHECK(count > 0);
  }
}

TEST_CASE("as in llc, a value may be empty or start with a dash, and the last one counts") {
  const TempDirectory folder;
  const std::string path =
      folder.write("a.ll", "define i32 @f(i32 %x) { %y = call i32 @llvm.ctpop(i32 %x) ret i32 %y }");
  const auto has_popcnt = [&](std::vector<std::string> flags) {
    flags.insert(flags.end(), {path, "-o=-"});
    return has(code_of(flags, ""), "popcnt");
  };
  CHECK(has_popcnt({"-mcpu=core2", "-mcpu=nehalem", "-O1", "-O2", "-mattr="}));
  CHECK(has_popcnt({"-mattr=+popcnt", "-mattr=+ssse3", "-mcpu="}));
  CHECK_FALSE(has_popcnt({"-mcpu=nehalem", "-mattr", "-popcnt"}));
  CHECK(has_popcnt({"-mcpu=native", "-mtune=native"}) == bool(__builtin_cpu_supports("popcnt")));
  CHECK(shell(folder, "egc compile a.ll -o -out.s && test -f ./-out.s").status == 0);
  CHECK(compile({path, path}).status == 2);
}

TEST_CASE("an egc without its other half says what is missing") {
  if (!llvm::sys::fs::exists(EGC_BINARY_DIR "/egc-full")) return;
  const ProcessResult result = shell(TempDirectory(), "cp \"$(command -v egc)\" . && ./egc prove");
  CHECK(has(result.errors, "/egc-full: No such file"));
}
