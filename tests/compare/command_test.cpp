#include "bench/flags.h"
#include "bench/inputs.h"
#include "tests/compare/support.h"

using namespace egc::bench;
using namespace egc::test;

namespace {

std::string identity(const std::string& name, const std::string& type = "i32") {
  return "define " + type + " @" + name + "(" + type + " %x) {\n  ret " + type + " %x\n}\n";
}

const std::string times_nine = "define i32 @f(i32 %x) {\n  %y = mul i32 %x, 9\n  ret i32 %y\n}\n";

} // namespace

TEST_CASE("RUN lines give the targets") {
  CHECK(targets_in_run_lines("; RUN: llc < %s -mcpu tonga -verify-machineinstrs \\\r\n"
                             "; RUN:   -march=amdgcn -amdgpu-scalarize-global-loads=false | FileCheck -mattr=no %s\r\n"
                             "; RUN: opt -mcpu=other %s | llc --mattr='+ssse3,-popcnt'\n"
                             "; RUN: llc -mattr=+ssse3,-popcnt -O0\n"
                             "; RUN: not llc -mcpu=broken\n") ==
        std::vector<Flags>{{"-march=amdgcn", "-mcpu=tonga", "-amdgpu-scalarize-global-loads=false"},
                           {"-mattr=+ssse3,-popcnt"}});
}

TEST_CASE("a folder is compared for its files' targets, and a bad file is a row") {
  const TempDirectory folder;
  folder.write("a.ll",
               "\xef\xbb\xbf; RUN: llc -mcpu=core2\r\n; RUN: llc -mtriple=aarch64\r\n; RUN: llc -mcpu=penryn\r\n" +
                   identity("f"));
  folder.write("b.ll", "this is no IR");
  const Report report = report_of({folder.path(""), "--static", "--egc", "-O1", "--llc", "-O1"}, 1);
  REQUIRE(report.units.size() == 4);
  CHECK(report.units[0].target == "core2");
  CHECK(has(report.units[1].error, "aarch64"));
  CHECK(has(report.units[3].error, "b.ll:1"));
  CHECK(report.compilers.at(2).name == "egc -O1");
  for (const Result& result : report.units[2].functions.at(0).results) CHECK(result[Figure::Instructions] == 2);
}

TEST_CASE("a crash, a hang or a refusal costs only its own function") {
  const TempDirectory folder;
  const std::string llc =
      fake_llc(folder, "ir=$(cat)\ncase $ir in *@crashes*) kill -SEGV $$ ;; *@hangs*) exec sleep 60 ;; esac\n"
                       "echo \"$ir\" | " +
                           llvm_tool("llc") + " \"$@\"\n");
  const std::string refused = "define coldcc void @refused(ptr swifterror %e) naked {\n  unreachable\n}\n";
  const std::string file = folder.write("a.ll", identity("crashes") + identity("hangs") + identity("fine") + refused);
  const Report report = report_of({file, "--llc", llc, "--timeout=2", "--static"});
  const std::vector<Function>& functions = report.units.at(0).functions;
  CHECK(functions.at(0).results[1].status == Status::Crashed);
  CHECK(functions.at(1).results[1].status == Status::TimedOut);
  CHECK(functions.at(2).results[1][Figure::Instructions] == 2);
  CHECK(functions.at(1).results[0].is_compiled());
  CHECK(functions.at(3).results[0].status == Status::Refused);
  CHECK_FALSE(report.units[0].seconds[1]);
}

TEST_CASE("a baseline that compiles nothing fails the command") {
  const TempDirectory folder;
  const ProcessResult result =
      compare({folder.write("a.ll", identity("f") + identity("g")), "--llc", "-no-such-flag", "--static"});
  CHECK(result.status == 1);
  CHECK(has(result.output, "Unknown command line argument"));
  CHECK(compare({folder.path("a.ll"), "--llc", folder.path("absent")}).status == 1);
  CHECK(compare({folder.path("a.ll"), "--by", "beauty"}).status == 2);
}

TEST_CASE("an output option with no file of its own does not overwrite an input") {
  const TempDirectory folder;
  const ProcessResult result = compare({"--json", folder.write("a.ll", times_nine), folder.write("b.ll", times_nine)});
  CHECK(result.status == 1);
  CHECK(read_file(folder.path("a.ll")) == times_nine);
}

TEST_CASE("an ablation goes to the egc that it is given for") {
  const TempDirectory folder;
  const std::string file = folder.write("a.ll", times_nine), rules = folder.write("my rules.egr", "");
  const Report report = report_of({file, "--static", "--no-saturation", "-O1", "--rules", rules, "--egc", "", "--egc",
                                   "--disable-rule no_such_rule"},
                                  1);
  CHECK(report.compilers.at(0).flags == Flags{"--rules=" + rules, "-O1", "--no-saturation"});
  CHECK(report.compilers[0].rule_files.at(rules) == sha256_of(""));
  const std::vector<Result>& results = report.units.at(0).functions.at(0).results;
  CHECK(results[0].is_compiled());
  CHECK(results[1].is_compiled());
  CHECK(has(results[2].notes.at(0), "no_such_rule"));
}

TEST_CASE("the cache gives llc's code again, but no time") {
  const TempDirectory folder;
  const Flags arguments{folder.write("a.ll", times_nine), "--cache", folder.path("cache"), "--static"};
  const Unit first = report_of(arguments).units.at(0), second = report_of(arguments).units.at(0);
  CHECK(first.seconds[1]);
  CHECK_FALSE(second.seconds[1]);
  CHECK(second.functions.at(0).results[1].listing == first.functions.at(0).results[1].listing);
  folder.write("a.ll", identity("f"));
  CHECK(report_of(arguments).units.at(0).seconds[1]);
}

TEST_CASE("each function's IR is a module of its own") {
  const TempDirectory folder;
  const Report report = report_of({"--static", folder.write("a.ll", R"(
    %pair = type { i32, i32 }
    @0 = internal constant [1 x ptr] [ptr @helper]
    @unrelated = global i32 0
    define internal i32 @helper() { ret i32 7 }
    define ptr @"the user"(ptr %p) nounwind {
      %field = getelementptr %pair, ptr %p, i64 0, i32 1
      store ptr @0, ptr %field
      ret ptr %field
    })")});
  const Function& user = report.units.at(0).functions.at(1);
  CHECK(run_process({llvm_tool("llc")}, user.ir).status == 0);
  CHECK(has(user.ir, "nounwind"));
  CHECK_FALSE(has(user.ir, "unrelated"));
  CHECK_FALSE(has(user.ir, "ret i32 7"));
  CHECK(user.results[0][Figure::Bytes]);
  CHECK(user.results[1][Figure::Bytes]);
}

TEST_CASE("a proved win is exported for LLVM") {
  const TempDirectory folder;
  const std::string file = folder.write("a.ll", times_nine + "define void @tie() {\n  ret void\n}\n");
  const std::string llc = llc_that_writes(folder, "\t.type f,@function\nf:\n\tmovl %edi, %eax\n\tshll $3, %eax\n"
                                                  "\taddl %edi, %eax\n\tretq\n.Lfunc_end0:\n"
                                                  "\t.type tie,@function\ntie:\n\tretq\n.Lfunc_end1:\n");
  REQUIRE(compare({file, "--llc", llc, "--missed", folder.path("missed")}).status == 0);
  const std::string report = read_file(folder.path("missed/a-f-x86-64.md"));
  for (const char* part : {"mul i32 %x, 9", "llc -mtriple=x86_64-unknown-linux -O2", "shll $3", "leal"})
    CHECK(has(report, part));
  CHECK_FALSE(llvm::sys::fs::exists(folder.path("missed/a-tie-x86-64.md")));
}

TEST_CASE("a diff fails for a regression alone") {
  const TempDirectory folder;
  const std::string file = folder.write("a.ll", times_nine);
  Report report = report_of({file, "--static"});
  const std::string same = folder.write("same.json", to_json(report));
  Result& result = report.units.at(0).functions.at(0).results[0];
  result.figures[Figure::Instructions] *= 1.5;
  const std::string longer = folder.write("longer.json", to_json(report));
  result = {Status::Crashed};
  const std::string crashed = folder.write("crashed.json", to_json(report));
  report.units[0].sha256 = "other";
  const std::string unrelated = folder.write("unrelated.json", to_json(report));

  CHECK(compare({folder.write("moved.ll", times_nine), "--static", "--diff", same}).status == 0);
  CHECK(compare({same, "--diff", longer}).status == 0);
  const ProcessResult worse = compare({longer, "--diff", same});
  CHECK(worse.status == 1);
  CHECK(has(worse.errors, "f for x86-64: instructions 2, now 3"));
  CHECK(compare({longer, "--diff", same, "--tolerance=60"}).status == 0);
  CHECK(compare({longer, "--diff", same, "--by=bytes"}).status == 0);
  CHECK(has(compare({crashed, "--diff", same}).errors, "compiled, now crashed"));
  CHECK(has(compare({same, "--diff", unrelated}).errors, "share no function"));
  CHECK(compare({same, "--verify"}).status == 2);
}
