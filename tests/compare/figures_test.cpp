#include "bench/measure/listing.h"
#include "bench/summary.h"
#include "tests/compare/support.h"

#include <fmt/core.h>

using namespace egc::bench;
using namespace egc::test;

namespace {

const std::string increment = "define i32 @f(i32 %x) {\n  %y = add i32 %x, 1\n  ret i32 %y\n}\n";

std::string function(const std::string& code) {
  return "\t.text\n\t.type f,@function\nf:\n" + code + ".Lfunc_end0:\n\t.size f, .Lfunc_end0-f\n";
}

} // namespace

TEST_CASE("a baseline's x86 code is counted from its text") {
  const TempDirectory folder;
  const std::string llc = llc_that_writes(
      folder, "\t.section .rodata\n.LCPI0_0:\n\t.long 1, 2\n\t.zero 8\n.LCPI0_1:\n\t.quad 3\n" +
                  function("# %bb.0:\n\tmovl %edi, -4(%rsp) # 4-byte Spill\n\tpaddd .LCPI0_0(%rip), %xmm3\n"
                           "\tcallq g@PLT\n\tmovb %dil, %al\n\tretq\n"));
  const Report report = report_of({folder.write("f.ll", increment), "--llc", llc, "--static"});
  const Result& result = report.units.at(0).functions.at(0).results.at(1);
  CHECK(result[Figure::Instructions] == 4 + 20);
  CHECK(result[Figure::Calls] == 1);
  CHECK(result[Figure::CodeBytes] == 4 + 8 + 5 + 3 + 1);
  CHECK(result[Figure::Bytes] == 21 + 16);
  CHECK(result[Figure::Spills] == 1);
  CHECK(result[Figure::ScalarRegisters] == 2);
  CHECK(result[Figure::VectorRegisters] == 1);
  CHECK(result[Figure::IssueCycles] > 5);
  CHECK(has(result.listing, ".LCPI0_0:\n  .long 1, 2\n"));
  CHECK_FALSE(has(result.listing, ".LCPI0_1"));
  CHECK(report.compilers[1].version == "LLVM version 3.4");
  CHECK(report.units[0].sha256 == run_process({"sha256sum"}, increment).output.substr(0, 64));
}

TEST_CASE("code is run, timed and validated on both sides") {
  const TempDirectory folder;
  const std::string llc = llc_that_writes(
      folder,
      function("\tmovl %edi, %eax\n\tmovl $200, %ecx\n.LBB0_1:\n\tincl %eax\n\tdecl %ecx\n\tjne .LBB0_1\n\tretq\n"));
  const Report report = report_of({folder.write("f.ll", increment), "--llc", llc, "--verify", "--run-time"});
  const Result &own = report.units.at(0).functions.at(0).results[0], &other = report.units[0].functions[0].results[1];
  CHECK(own[Figure::Executed] == 2);
  CHECK(other[Figure::Executed] == 3 + 3 * 200);
  CHECK(own.verdict == "proved");
  CHECK(other.verdict == "refuted");
  CHECK(other.has_loop);
  CHECK(own[Figure::RunTime] > 0);
  CHECK(other[Figure::RunTime] > 0);
  CHECK(own[Figure::CompileTime] > 0);
  CHECK_FALSE(own.rules.empty());
}

TEST_CASE("GPU code has its own figures") {
  const Report report = report_of({EGC_SOURCE_DIR "/examples/overflow.ll", "-mcpu=gfx900,cypress"});
  REQUIRE(report.units.size() == 2);
  for (const Result& gcn : report.units[0].functions.at(0).results) {
    CHECK(gcn[Figure::Occupancy] == 10);
    CHECK(gcn[Figure::Spills] == 0);
    CHECK(gcn[Figure::Executed] == gcn[Figure::Instructions]);
    CHECK(gcn[Figure::Cycles] > 4 * gcn[Figure::Instructions].value());
    CHECK(gcn[Figure::CompileTime] > 0);
  }
  for (const Result& evergreen : report.units[1].functions.at(0).results) {
    CHECK(evergreen[Figure::SlotUse] > 0.2);
    CHECK(evergreen[Figure::SlotUse] < 1);
    CHECK(evergreen[Figure::VectorRegisters] > 0);
    CHECK(evergreen[Figure::Bytes] > 8 * evergreen[Figure::Instructions].value());
  }
}

TEST_CASE("Evergreen's groups, fetches and control flow are counted, with or without clause headings") {
  const TempDirectory folder;
  const std::string llc = llc_that_writes(
      folder,
      function(
          "\tALU 2, @4, KC0[], KC1[]\n\tTEX 0 @6\n\tCF_END\n\tPAD\n\t  MOV   T0.X, literal.x,\n\t  MOV * T0.Y, 0.0,\n"
          "\t1(1.401298e-45), 0(0.000000e+00)\n\t  MOV * T0.Z, 0.0,\n"
          "\tFetch clause starting at 6:\n\t  VTX_READ_32 T0.X, T0.X, 0, #1\n"));
  const std::string file = folder.write("f.ll", "define amdgpu_kernel void @f() {\n  ret void\n}\n");
  const Result result =
      report_of({file, "-mcpu=cypress", "--llc", llc, "--static"}).units.at(0).functions.at(0).results[1];
  CHECK(result[Figure::Instructions] == 2 + 2 + 1);
  CHECK(result[Figure::SlotUse] == 0.3);
}

TEST_CASE("llc's second name for a kernel hides no code") {
  const TempDirectory folder;
  const std::string file = folder.write("f.ll", "define dso_local amdgpu_kernel void @f(ptr addrspace(1) %p) {\n  "
                                                "store i32 1, ptr addrspace(1) %p\n  ret void\n}\n");
  const Report report = report_of({file, "-mcpu=cypress,tonga"});
  for (const Unit& unit : report.units) CHECK(unit.functions.at(0).results[1].notes.empty());
}

TEST_CASE("a backward jump is a loop only if it closes a cycle") {
  CHECK(has_loop(".L1:\n  decl %ecx\n  jne .L1\n"));
  CHECK(has_loop("  jmp .L2\n.L1:\n  nop\n.L2:\n  s_cbranch_scc1 .L1\n"));
  CHECK_FALSE(has_loop("  je .L2\n.L1:\n  retq\n.L2:\n  jmp .L1\n"));
}

TEST_CASE("a loop does not win by being short") {
  const Result looped{.figures = {{Figure::Instructions, 5}, {Figure::Executed, 5}}, .has_loop = true},
      straight{.figures = {{Figure::Instructions, 10}, {Figure::Executed, 10}}};
  CHECK(contest(looped, straight, Figure::Instructions)->ratio == 1.1);
  CHECK(contest(looped, straight, Figure::Executed)->outcome == Contest::Win);
}

TEST_CASE("the ratios are those of the scoring script") {
  const auto score = shared_path("tools/score");
  if (!score) return;
  for (const auto& [cpu, file] :
       {std::pair("gfx900", "reference/uitofp.f16.ll"), std::pair("cypress", "reference/saddo.ll"),
        std::pair("penryn", "corpus/x86/3addr-or.ll")}) {
    const std::string path = shared_path(file).value();
    const std::string expected = run_process({*score, cpu, path, "--egc", std::string(EGC_BINARY_DIR) + "/egc"}).output;
    INFO(expected);
    const Report report = report_of({path, "-mcpu", cpu, "--static", "--brief"});
    const Summary summary = summarize(report).at(0);
    const auto agrees = [&](const char* name, Figure figure) {
      return has(expected, fmt::format("{}={:.3f}", name, summary.geometric_mean(figure).value()));
    };
    CHECK(agrees("count", Figure::Instructions));
    if (summary.target == "cypress") continue;
    CHECK(agrees("cycles", Figure::IssueCycles));
    CHECK(agrees("bytes", Figure::CodeBytes));
  }
}
