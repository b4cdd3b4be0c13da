#include "tests/support/process.h"

#include <doctest/doctest.h>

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
  CHECK(bad.output.find("bad.egr:2:6: zero: for smin(%x, _), the two sides differ") != std::string::npos);
  CHECK(bad.output.ends_with("\n1 proved, 0 exhaustive, 0 assumed, 1 failed\n"));
}

TEST_CASE("egc prove knows a target's instructions only when it is named") {
  const TempDirectory folder;
  const std::string path = folder.write("a.egr", "rule scan  ctlz i32 %x  =>  xor (BSR 63, %x), 31");
  CHECK(prove(folder, {path}).errors.find("BSR") != std::string::npos);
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

} // namespace
} // namespace egc::test
