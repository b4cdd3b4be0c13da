#include "tests/cli/compile.h"

#include <doctest/doctest.h>

#include <filesystem>

namespace egc::test {
namespace {

ProcessResult rules(const TempDirectory& folder, std::vector<std::string> arguments, std::string_view input = "") {
  arguments.insert(arguments.begin(),
                   {"env", "XDG_CACHE_HOME=" + folder.path("cache"), EGC_BINARY_DIR "/egc", "rules"});
  return run_process(arguments, input);
}

TEST_CASE("egc rules check reports each fault as editors expect") {
  const TempDirectory folder;
  const std::string path = folder.write("a.egr", "rule a  ctpp i8 %x  =>  %x\nrule b  ctlz i32 %x  =>  BSR 63, %y\n");
  const ProcessResult result = rules(folder, {"check", path});
  CHECK(result.status == 1);
  CHECK(result.errors.starts_with(path + ":1:9: error: "));
  CHECK(result.errors.find('\n' + path + ":2:34: error: '%y' is not defined") != std::string::npos);
  CHECK(rules(folder, {"check", EGC_SOURCE_DIR "/targets/x86/moves.egr", EGC_SOURCE_DIR "/targets/gcn/bits.egr"})
            .status == 0);
}

TEST_CASE("egc rules fmt changes a file unless it only checks") {
  const TempDirectory folder;
  const std::string path = folder.write("a.egr", "const a =  1");
  CHECK(rules(folder, {"fmt", "--check", path}).errors.starts_with(path + ":1:11: error: "));
  CHECK(read_file(path) == "const a =  1");
  CHECK(rules(folder, {"fmt", path}).status == 0);
  CHECK(read_file(path) == "const a = 1\n");
  CHECK(rules(folder, {"fmt", "-"}, "const a =  1").output == "const a = 1\n");
}

TEST_CASE("the built-in rule files are formatted") {
  std::vector<std::string> arguments{"fmt", "--check"};
  for (const char* root : {EGC_SOURCE_DIR "/rules", EGC_SOURCE_DIR "/targets"})
    for (const auto& entry : std::filesystem::recursive_directory_iterator(root))
      if (entry.path().extension() == ".egr") arguments.push_back(entry.path());
  CHECK(rules(TempDirectory(), arguments).errors == "");
}

TEST_CASE("egc rules test runs the tests beside a rule") {
  const TempDirectory folder;
  auto run = [&](const std::string& tests) {
    const std::string rule = "rule gone  sub i32 (or %x, %y), (and %x, %y)  =>  xor %x, %y\n";
    return rules(folder, {"test", folder.write("a.egr", rule + tests)}).output;
  };
  const std::string test = "test sub i32 (or i32 %x, %y), (and i32 %x, %y)";
  CHECK(run(test + '\n' + test + " on gfx900 kernel\n" + test + " on cypress omits \"SUB\"") == "3 passed, 0 failed\n");
  CHECK(run(test + " emits \"subl\"").find("a.egr:2:1: error: test of gone: the code has no \"subl\"") !=
        std::string::npos);
  CHECK(run("test xor i32 %x, %y").find("'gone' is not selected") != std::string::npos);
}

TEST_CASE("egc rules test derives a test for a rule that has none, and names a rule that nothing selects") {
  const TempDirectory folder;
  const std::string useful = "rule gone  sub i32 (or %x, %y), (and %x, %y)  =>  xor %x, %y\n";
  CHECK(rules(folder, {"test", "--strict", folder.write("a.egr", useful)}).output == "1 passed, 0 failed\n");
  const std::string costly = folder.write("b.egr", "rule worse  sub i32 %x, %y  =>  not(add not(%x), %y)  when 0\n");
  const ProcessResult lenient = rules(folder, {"test", "-mtriple=x86_64", costly});
  CHECK(lenient.status == 0);
  CHECK(lenient.output.starts_with(costly + ":1: warning: no test selects 'worse'"));
  CHECK(rules(folder, {"test", "-mtriple=x86_64", "--strict", costly}).status == 1);
}

TEST_CASE("rules may come from standard input or a pipe, however often they are read") {
  const TempDirectory folder;
  folder.write("a.egr", "rule gone  sub i32 (or %x, %y), (and %x, %y)  =>  xor %x, %y\n");
  folder.write(
      "a.ll",
      "define i32 @f(i32 %x, i32 %y) { %a = or i32 %x, %y %b = and i32 %x, %y %c = sub i32 %a, %b ret i32 %c }");
  const auto output_of = [&](const std::string& command) {
    return shell(folder, "XDG_CACHE_HOME=$PWD egc " + command).output;
  };
  CHECK(output_of("prove - < a.egr").starts_with("1 proved"));
  CHECK(output_of("rules test <(cat a.egr)") == "1 passed, 0 failed\n");
  CHECK(has(output_of("compare - --rules <(cat a.egr) --egc= --static --json - < a.ll"), "\"gone "));
}

TEST_CASE("egc rules redundant names one of two rules that cover each other, and none that gains") {
  const TempDirectory folder;
  const std::string general = "rule general<W: 32|64>  sub iW (or %x, %y), (and %x, %y)  =>  xor %x, %y\n";
  const std::string special = "rule special  sub i32 (or %x, %y), (and %x, %y)  =>  xor %x, %y\n";
  const auto run = [&](const std::string& text) {
    return rules(folder, {"redundant", "-mtriple=x86_64", "-mcpu=x86-64", "--rules", folder.write("a.egr", text)});
  };
  CHECK(run(general).output == "0 redundant\n");
  const ProcessResult both = run(general + special);
  CHECK(both.status == 1);
  CHECK(both.output.starts_with(folder.path("a.egr") + ":2: error: 'special' gains nothing"));
  CHECK(run(special + "rule twin" + special.substr(12)).output.ends_with("\n1 redundant\n"));
}

TEST_CASE("egc rules test catches an instruction whose text does not do what its meaning says") {
  const TempDirectory folder;
  const std::string path = folder.write("a.egr", R"(
inst SCALE(gpr i32 %a) -> (gpr i32 %r tied %a)
  sem  %r = mul %a, 0x12345
  asm  "notl {%r}"
  cost latency 0, throughput 0.25, bytes 1
  alias
test mul i32 %x, 74565)");
  CHECK(rules(folder, {"test", path}).output.find("its code is wrong") != std::string::npos);
}

} // namespace
} // namespace egc::test
