#include "tests/support/process.h"
#include "tests/support/text.h"

#include <doctest/doctest.h>
#include <llvm/Support/JSON.h>

#include <filesystem>
#include <set>

namespace egc::test {
namespace {

ProcessResult prove(const TempDirectory& folder, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(),
                   {"env", "XDG_CACHE_HOME=" + folder.path("cache"), EGC_BINARY_DIR "/egc", "prove"});
  return run_process(arguments);
}

TEST_CASE("egc prove counts a file's rules, and names the variant that is wrong") {
  const TempDirectory folder;
  const std::string right = "rule same<OP: umin|smax, W: widths>  OP iW %x, %x  =>  %x\n";
  const ProcessResult good = prove(folder, {folder.write("good.egr", right)});
  CHECK(good.status == 0);
  CHECK(good.output == "1 proved, 0 exhaustive, 0 assumed, 0 failed\n");

  const ProcessResult bad =
      prove(folder, {folder.write("bad.egr", right + "rule zero<OP: umin|smin>  OP i8 %x, 0 => 0")});
  CHECK(bad.status == 1);
  CHECK(has(bad.output, "bad.egr:2:6: error: zero: for smin(%x, _), the two sides differ"));
  CHECK(bad.output.ends_with("\n1 proved, 0 exhaustive, 0 assumed, 1 failed\n"));
}

TEST_CASE("egc prove finds the target whose instructions a file uses") {
  const TempDirectory folder;
  const std::string path = folder.write("a.egr", "rule scan  ctlz i32 %x  =>  xor (BSR 63, %x), 31");
  CHECK(prove(folder, {path}).status == 0);
  CHECK(prove(folder, {"-march=amdgcn", path}).errors.starts_with(path + ":1:"));
  CHECK(prove(folder, {"-march=x86-64", path}).status == 0);
}

TEST_CASE("egc prove takes the source of a built-in file") {
  const TempDirectory folder;
  const ProcessResult result = prove(folder, {EGC_SOURCE_DIR "/rules/generic/slices.egr"});
  CHECK(result.status == 0);
  CHECK_FALSE(result.output.starts_with("0 proved"));
}

TEST_CASE("egc prove refuses a filter that leaves nothing") {
  const TempDirectory folder;
  CHECK(prove(folder, {"--only", "no such rule"}).status == 1);
}

constexpr std::string_view three_rules =
    "rule a  add i8 %x, 0  =>  %x\nrule b  mul i8 %x, 1  =>  %x\nrule c  and i8 %x, 1  =>  %x\n";

TEST_CASE("egc prove shares the rules out among shards") {
  const TempDirectory folder;
  const std::string path = folder.write("a.egr", three_rules);
  CHECK(prove(folder, {path, "--shard", "1/2"}).output.ends_with("1 proved, 0 exhaustive, 0 assumed, 1 failed\n"));
  CHECK(prove(folder, {path, "--shard", "2/2"}).output == "1 proved, 0 exhaustive, 0 assumed, 0 failed\n");
  for (const char* bad : {"0/2", "3/2", "1", "1/0"}) CHECK(prove(folder, {path, "--shard", bad}).status == 2);
}

TEST_CASE("egc prove writes JSON") {
  const TempDirectory folder;
  const ProcessResult result = prove(folder, {folder.write("a\"b.egr", three_rules), "--json"});
  CHECK(result.status == 1);
  const llvm::json::Value parsed = llvm::cantFail(llvm::json::parse(result.output));
  CHECK(parsed.getAsObject()->getInteger("proved") == 2);
  const llvm::json::Object& last = *parsed.getAsObject()->getArray("rules")->back().getAsObject();
  CHECK(last.getString("place") == folder.path("a\"b.egr:3:6"));
  CHECK(last.getObject("failure")->getBoolean("replayed") == true);
  CHECK(last.getObject("failure")->getArray("pattern")->back().getAsObject()->getString("operation") == "and %x, 1");
}

TEST_CASE("egc prove --watch proves a file again when it changes") {
  const TempDirectory folder;
  folder.write("a.egr", "rule a  add i8 %x, 1  =>  %x\n");
  const char* script = R"(cd "$1"; coproc XDG_CACHE_HOME=$PWD exec timeout 50 "$2" prove --watch a.egr 2>&1
    until_idle() { while read -r line <&"${COPROC[0]}" && [[ $line != *waiting* ]]; do echo "$line"; done; }
    until_idle; echo 'rule a  add i8 %x, 0  =>  %x' > b.egr; mv b.egr a.egr; until_idle; kill "$COPROC_PID")";
  const std::string output =
      run_process({"bash", "-c", script, "-", folder.path(""), std::string(EGC_BINARY_DIR) + "/egc"}).output;
  CHECK(output.ends_with("1 failed\negc: proving\n1 proved, 0 exhaustive, 0 assumed, 0 failed\n"));
}

TEST_CASE("another solver confirms the queries that egc prove writes") {
  const TempDirectory folder;
  const std::string path = folder.write("a.egr", R"(
    rule bits  sub i8 (or %x, %y), (and %x, %y)  =>  xor %x, %y
    rule sizes<F: 1..999, T: 1..999>  trunc (zext iF %x to iT) to iF  =>  %x  if F < T
    rule integers  udiv i32 %x, 3  =>  trunc (lshr (mul (zext %x to i64), 0xaaaaaaab), 33) to i32
    rule memory  load i8 (store i8 %m, i32 %p, %v align 1 space 0), %p align 1 space 0  =>  %v
    rule wrong  add i8 %x, %y  =>  or %x, %y)");
  REQUIRE(prove(folder, {path, "--emit-smt", folder.path("smt")}).status == 1);
  std::set<std::string> confirmed;
  for (const auto& entry : std::filesystem::directory_iterator(folder.path("smt"))) {
    const std::string name = entry.path().filename(), rule = name.substr(0, name.find('-'));
    const ProcessResult answer = run_process({"cvc5", "--strict-parsing", "--tlimit=20000", entry.path()});
    CHECK_MESSAGE(answer.output == (rule == "wrong" ? "sat\n" : "unsat\n"), name, answer.errors);
    confirmed.insert(rule);
  }
  CHECK(confirmed.size() == 5);
}

} // namespace
} // namespace egc::test
