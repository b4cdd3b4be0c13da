#include "tests/cli/compile.h"
#include "tests/support/utf16.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include <random>

using namespace egc::test;
using namespace std::literals;

namespace {

const std::string function = "define i32 @\"é\"(i32 %x) {\n  %y = add i32 %x, 1\n  ret i32 %y\n}\n";
const std::vector<std::vector<std::string>> targets = {
    {"-mtriple=x86_64-linux"}, {"-mtriple=amdgcn-amd-amdhsa"}, {"-mtriple=r600--", "-mcpu=cypress"}};

/// Checks that a module is refused with these words, in little time and memory.
void check_limit(const std::string& module, const char* words, const std::string& flags = "") {
  if (LLVM_ADDRESS_SANITIZER_BUILD || LLVM_THREAD_SANITIZER_BUILD) return; // They reserve terabytes.
  const TempDirectory folder;
  folder.write("in.ll", module);
  const ProcessResult result = shell(folder, "ulimit -v 1000000 -s 8192 -t 10; egc compile in.ll " + flags);
  CHECK_MESSAGE(result.status == 1, words);
  CHECK_MESSAGE(has(result.errors, words), result.errors.substr(0, 300));
}

} // namespace

TEST_CASE("text gives the same code however it was saved") {
  const std::string expected = code_of({}, function), crlf = llvm::join(llvm::split(function, '\n'), "\r\n");
  for (const std::string& text :
       {crlf, "\xef\xbb\xbf" + crlf, utf16(crlf), "; \xff\0\x1b \"<123456789 x\n"s + function})
    CHECK(code_of({}, text) == expected);
  check_refused({}, utf16(function).substr(2), {"UTF-16"});

  const TempDirectory folder;
  folder.write("f.ll", utf16(crlf));
  folder.write("f.s", utf16(llvm::join(llvm::split(expected, '\n'), "\r\n")));
  CHECK(has(shell(folder, "egc verify - f.s < f.ll").output, "1 proved"));
  folder.write("f.s", llvm::join(llvm::split(expected, '\n'), "\r"));
  CHECK(has(shell(folder, "egc verify f.ll - < f.s").output, "1 proved"));
}

TEST_CASE("bitcode may be wrapped, and is refused cleanly when it is damaged") {
  const std::string bitcode = run_process({llvm_tool("llvm-as")}, function).output;
  const std::uint32_t header[] = {0x0b17c0de, 0, 20, std::uint32_t(bitcode.size()), 0};
  CHECK(code_of({}, std::string(reinterpret_cast<const char*>(header), sizeof header) + bitcode) ==
        code_of({}, function));
  std::mt19937 random(1);
  for (unsigned i = 0; i < 150; ++i) {
    std::string damaged = bitcode;
    damaged[random() % damaged.size()] ^= char(1 << random() % 8);
    const ProcessResult result = compile({}, damaged);
    CHECK_MESSAGE((result.status == 0 || (result.status == 1 && result.errors.starts_with("egc: "))), i, result.errors);
  }
}

TEST_CASE("an empty module gives an object on each target") {
  for (std::vector<std::string> flags : targets) {
    flags.emplace_back("-filetype=obj");
    CHECK(code_of(flags, "").starts_with("\177ELF"));
  }
}

TEST_CASE("a name stays one symbol, or is refused") {
  for (std::vector<std::string> flags : targets) {
    flags.emplace_back("-filetype=obj");
    const auto define = [&](std::string_view name, std::string_view linkage = "") {
      return fmt::format("define {} {} void @{}() {{ ret void }}\n", linkage,
                         has(flags[0], "x86") ? "" : "amdgpu_kernel", name);
    };
    std::string module = define("0") + define(R"("a\0A.byte 1")", "internal") + define(R"("\01raw")");
    const std::vector<std::string> names = {"a b",  "a\"b", "a\\", "a,b",    "a#b", "a;b",
                                            "%rax", "v0",   "1a",  "名\xff", "a@b"};
    for (const std::string& name : names) {
      std::string escaped;
      llvm::raw_string_ostream out(escaped);
      llvm::printEscapedString(name, out);
      module += define('"' + escaped + '"');
    }
    const std::string symbols = run_process({llvm_tool("llvm-nm"), "-"}, code_of(flags, module)).output;
    for (const std::string& name : names) CHECK_MESSAGE(has(symbols, " T " + name + '\n'), symbols);
    for (const char* line : {" T __unnamed_0\n", " t __unnamed_1\n", " T raw\n"}) CHECK(has(symbols, line));
    flags.pop_back();
    check_refused(flags, define(R"("a\0Ab")"), {R"(in function 'a\0Ab')", "control character"});
    check_refused(flags, define(".Lfunc_end0"), {".Lfunc_end0", "assembler's own"});
  }
}

TEST_CASE("a section keeps its name, or is refused") {
  CHECK(has(code_of({"-filetype=obj"}, R"(@v = global i8 1, section "a b,c;#")"), "a b,c;#\0"sv));
  check_refused({}, R"(@v = global i8 1, section "a\22b")", {"section name"});
}

TEST_CASE("a name with a quote is found by GCN's simulator, and one with a line break stays on its line") {
  const TempDirectory folder;
  folder.write("k.ll", R"(@"a\22b" = addrspace(4) constant [2 x i32] [i32 5, i32 66]
    define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) {
      %p = getelementptr i32, ptr addrspace(4) @"a\22b", i32 %i
      %x = load i32, ptr addrspace(4) %p
      store i32 %x, ptr addrspace(1) %out
      ret void })");
  CHECK(has(shell(folder, "egc run -march=amdgcn --simulate k.ll 1xi32 1").output, "66"));
  folder.write("f.ll", R"(define void @"a\0Ab"() { ret void })");
  CHECK(llvm::count(shell(folder, "egc verify f.ll").output, '\n') == 2);
}

TEST_CASE("nesting is allowed to a thousand levels, and refused where it would exhaust the stack") {
  const auto array = [](unsigned depth) {
    return "@g = global " + repeated("[1 x ", depth) + "i8" + repeated("]", depth) + " zeroinitializer\n";
  };
  const auto sum = [](unsigned depth) {
    return "@v = global i8 0\ndefine i64 @f() { ret i64 " + repeated("add (i64 ", depth) + "ptrtoint (ptr @v to i64)" +
           repeated(", i64 1)", depth) + " }\n";
  };
  const auto metadata = [](unsigned depth) { return "!0 = " + repeated("!{", depth) + repeated("}", depth); };
  CHECK(has(code_of({}, array(1000) + sum(1000) + metadata(1000)), "f:"));
  check_limit(array(1001), "deeper than the limit of 1000");
  for (const std::string& module : {array(500'000), sum(500'000), metadata(500'000)})
    check_limit(module, "nests deeper");
}

TEST_CASE("huge types and inlining are refused") {
  check_limit("define void @f(ptr %p) { store <2000000000 x i32> splat (i32 1), ptr %p ret void }", "2000000000 lanes");
  check_limit("@g = global [4611686018427387904 x i32] zeroinitializer", "larger than the limit");
  check_limit("define void @f() { %a = alloca [4611686018427387905 x i32] ret void }", "larger than the limit");
  std::string types = "%t40 = type {}\n", calls = "define void @f40() { ret void }\n";
  for (unsigned i = 0; i < 40; ++i) {
    types += fmt::format("%t{0} = type {{ %t{1}, %t{1} }}\n", i, i + 1);
    calls += fmt::format("define void @f{0}() {{ call void @f{1}() call void @f{1}() ret void }}\n", i, i + 1);
  }
  check_limit(types + "define void @f(ptr %p) { %v = load %t0, ptr %p ret void }", "fields");
  check_limit(calls + "define amdgpu_kernel void @k() { call void @f0() ret void }", "inlining", "-march=amdgcn");
}

TEST_CASE("running out of memory is an error") {
  check_limit("@g = global { [1050000000 x i8], i8 } { [1050000000 x i8] zeroinitializer, i8 1 }",
              "egc: out of memory");
}

TEST_CASE("what would change the code's meaning is refused by name") {
  for (const char* option : {"-function-sections", "-frame-pointer=all", "-fp-contract=off", "-float-abi=soft",
                             "-denormal-fp-math=preserve-sign", "-x86-asm-syntax=intel", "-code-model=large"}) {
    const ProcessResult result = compile({option}, function);
    CHECK(result.status == 2);
    CHECK(has(result.errors, llvm::StringRef(option).split('=').first));
  }
  CHECK(code_of({"-asm-verbose=false", "--enable-no-nans-fp-math", "-global-isel=0", "-O=2", "-o=-"}, function) ==
        code_of({}, function));
  CHECK(code_of({"-filetype=null"}, function).empty());
  check_refused({"-mattr=+retpoline-indirect-calls"}, function, {"retpoline"});
  for (const char* attribute : {"noimplicitfloat", "speculative_load_hardening"})
    check_refused({}, fmt::format("define void @f() {} {{ ret void }}", attribute), {attribute});
  check_refused({"-march=amdgcn"}, R"(define amdgpu_kernel void @k() "amdgpu-ieee"="false" { ret void })",
                {"amdgpu-ieee"});
  check_refused({}, function + "!llvm.module.flags = !{!0}\n!0 = !{i32 4, !\"kcfi\", i32 1}", {"kcfi"});
  check_refused({"-mtriple=x86_64-freebsd"}, "define void @f() sspreq { ret void }", {"Linux"});
  check_refused({"-mtriple=x86_64-openbsd"}, "@t = thread_local global i8 0", {"thread-local"});
}
