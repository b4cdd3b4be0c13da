// Assembly as people and other compilers write it.

#include "tests/validate/support.h"

#include <doctest/doctest.h>

using namespace egc;
using namespace egc::test;
using validate::Status;

namespace {

const TargetRequest gfx900 = target("amdgcn--", "gfx900"), hsa = target("amdgcn-amd-amdhsa", "gfx900"),
                    cypress = target("r600--", "cypress"), x86 = target("x86_64-unknown-linux", "x86-64");

void check_edit(const TargetRequest& request, std::string_view from, std::string_view to, Status status,
                const char* detail = "") {
  const std::string ir = module_of(request, "store i32 %x, PTR %p");
  check_verdict(request, ir, replaced(compile_with_egc(ir, request), from, to), status, detail);
}

} // namespace

TEST_CASE("llc's code is read with its debug info") {
  const std::string metadata = R"(
    !llvm.dbg.cu = !{!0}
    !llvm.module.flags = !{!2}
    !0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
    !1 = !DIFile(filename: "a;b#c.c", directory: "/")
    !2 = !{i32 2, !"Debug Info Version", i32 3}
    !3 = distinct !DISubprogram(name: "f", file: !1, type: !4, unit: !0, spFlags: DISPFlagDefinition)
    !4 = !DISubroutineType(types: !{null})
    !5 = !DILocation(line: 2, scope: !3))";
  for (const TargetRequest& request : {gfx900, hsa, cypress, x86}) {
    const std::string ir = replaced(module_of(request, "store i32 %x, PTR %p, !dbg !5"), "{", "!dbg !3 {") + metadata;
    check_verdict(request, ir, compile_with_llc(ir, request), Status::Proved);
  }
}

TEST_CASE("no directive that changes the code is passed over") {
  for (const char* directive : {".long 0xbf810000", ".fill 1, 4, 0xbf810000", ".if 0", ".rept 0"}) {
    check_edit(gfx900, "s_waitcnt", directive + std::string("\n s_waitcnt"), Status::Unsupported, directive);
    check_edit(x86, "movl", directive + std::string("\n movl"), Status::Unsupported, directive);
  }
}

TEST_CASE("GCN code may have labels of any name, tabs, comments and hexadecimal keys") {
  check_edit(gfx900, "s_waitcnt ", "s_branch on\n s_endpgm\n on: s_waitcnt\t", Status::Proved);
  check_edit(gfx900, "s_waitcnt ", "s_branch nowhere\n s_waitcnt ", Status::Unsupported, "nowhere");
  check_edit(gfx900, "47176", "0xb848", Status::Proved);
  check_edit(hsa, ".amdhsa_kernel f", ".amdhsa_kernel\tf ; the only one", Status::Proved);
}

TEST_CASE("data that cannot be read matters only to the GCN kernels that use it") {
  const std::string table = "\n@t = addrspace(4) constant [3 x i32] [i32 2, i32 3, i32 77777]";
  const std::string ir = module_of(gfx900, R"(%a = getelementptr i32, ptr addrspace(4) @t, i32 %x
    %v = load i32, ptr addrspace(4) %a
    store i32 %v, PTR %p)") +
                         table;
  const std::string code = compile_with_llc(ir, gfx900);
  check_verdict(gfx900, ir, code + ".section .rodata\nunused: .octa 1\n", Status::Proved);
  check_verdict(gfx900, ir, replaced(code, ".long\t77777", ".fill 1, 4, 77777"), Status::Unsupported, ".fill");
}

TEST_CASE("on a GPU, the code of a function that is no kernel is refused") {
  for (const TargetRequest& request : {gfx900, cypress}) {
    const TargetedModule source = read_text_for("define void @f() { ret void }", request);
    const ir::Function function = source.module.signature(0);
    const auto simulator =
        run::make_simulator(source.library, source.options, compile_with_egc(module_of(request, ""), request));
    run::Memory memory;
    CHECK_THROWS_WITH_AS(simulator->run({&function}, memory, {}), doctest::Contains("not a kernel"), run::Unsupported);
  }
}
