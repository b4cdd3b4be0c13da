// The program `saturate`. The counts for the workloads are egglog's.

#include "tests/support/process.h"
#include "tests/support/text.h"

#include <doctest/doctest.h>

using namespace egc::test;

namespace {

ProcessResult run_file(const std::string& path) {
  return run_process({EGC_BINARY_DIR "/saturate", path});
}

ProcessResult run(const std::string& program) {
  const TempDirectory folder;
  return run_file(folder.write("in.egg", program));
}

const std::string language = "(datatype M (Add M M) (Neg M) (Num i64) (Var String) (Real f64))\n";

} // namespace

TEST_CASE("saturate gives egglog's counts for the workloads") {
  const auto counts = [](const std::string& name) { return run_file(EGC_SOURCE_DIR "/bench/saturate/" + name).output; };
  CHECK(counts("cancel.egg") == "150320 nodes, 31618 classes\n");
  CHECK(counts("peano.egg") == "43276 nodes, 20737 classes\n");
  CHECK(counts("ring.egg") == "25248 nodes, 813 classes\n");
  CHECK(counts("shuffle.egg") == "111179 nodes, 4 classes\n");
  if (const auto folder = shared_path("egraph")) {
    CHECK(run_file(*folder + "/ac10.egg").output.ends_with("\n57012 nodes, 1023 classes\n"));
    CHECK(run_file(*folder + "/ac11.egg").output.ends_with("\n173063 nodes, 2047 classes\n"));
    CHECK(run_file(*folder + "/math.egg").output.ends_with("\n1047896 nodes, 443832 classes\n"));
  }
}

TEST_CASE("saturate compares literals by value, and binds them to variables") {
  CHECK(run(language + R"((Num 7) (Num 007) (Real 7.0) (Real 7.00) (Var "7") (Var "(;\"") ; (Num 8))").output ==
        "4 nodes, 4 classes\n");
  CHECK(run(language + "(rewrite (Add (Num n) (Neg (Num n))) (Num 0)) (rewrite (Neg (Add _ _)) (Num 1))"
                       "(Neg (Add (Num 1) (Neg (Num 1)))) (Add (Num 1) (Neg (Num 2))) (run 1) (print-size Num)")
            .output == "3\n8 nodes, 6 classes\n");
}

TEST_CASE("a subterm that a rewrite repeats is one class") {
  CHECK(run(language + "(rewrite (Add (Neg (Add (Neg a) b)) (Neg a)) (Add (Neg a) (Add a b)))"
                       "(Add (Neg (Add (Neg (Num 1)) (Num 2))) (Neg (Num 1)))"
                       "(Add (Neg (Add (Neg (Num 1)) (Num 2))) (Neg (Num 2))) (run 1)")
            .output == "10 nodes, 9 classes\n");
}

TEST_CASE("a name from let stands for its class in terms and in rewrites") {
  CHECK(run("(sort S) (constructor A () S) (constructor B () S :cost 2) (constructor F (S) S) (let $a (A))"
            "(rewrite (F $a) $a) (F (B)) (run 5) (print-size) (union $a (B)) (run 5)")
            .output == "A: 1\nB: 1\nF: 1\n3 nodes, 1 classes\n");
}

TEST_CASE("saturate takes any depth of term, a byte-order mark and any line ends") {
  constexpr unsigned depth = 200'000;
  CHECK(run("\xef\xbb\xbf" + language + "; \xff\r\n(rewrite (Neg (Neg a)) a)\r\n" + repeated("(Neg ", depth) +
            "(Num 1)" + repeated(")", depth) + "(run 1)")
            .output == "3 nodes, 2 classes\n");
  CHECK(run(language + "; a comment\r(Num 1)\r").output == "1 nodes, 1 classes\n");
  CHECK(run("").output == "0 nodes, 0 classes\n");
}

TEST_CASE("saturate refuses what it cannot run, with the line and column") {
  const std::pair<std::string, std::string> cases[] = {
      {"(extract (Num 1))", ":2:2: 'extract' is no constructor, nor one of the supported commands"},
      {"(rewrite (Neg a) a :when ((= a a)))", ":2:20: the option ':when' is not supported"},
      {"(rewrite (Neg (Num n)) (Num (- 0 n)))", ":2:30: '-' is no constructor, and primitives are not supported"},
      {"(rewrite (Neg a) b)", ":2:10: the replacement has a variable that the pattern lacks"},
      {"(birewrite (Neg a) a)", ":2:20: a pattern must not be a bare variable"},
      {"(rewrite (Add a (Num a)) a)", ":2:22: expected i64, not M"},
      {"(rewrite " + repeated("(Neg ", 64) + "a" + repeated(")", 64) + " a)", ":2:10: a pattern may have at most 64"},
      {"(Add (Num 1))", ":2:2: 'Add' takes 2 arguments"},
      {"(Num 1 2)", ":2:2: 'Num' takes 1 argument\n"},
      {"(Num \"1\")", ":2:6: expected i64, not String"},
      {"(Neg x)", ":2:6: unknown name 'x'"},
      {"(Var \"x)", ":2:6: the string does not end"},
      {"(Neg (Num 1)", ":2:13: the file ends in a term"},
      {"(datatype N (Add N))", ":2:14: 'Add' is declared already"},
      {"(datatype N (Flag bool))", ":2:19: unknown sort 'bool'"},
      {"(run fast 3)", ":2:6: expected a number of iterations"},
      {")", ":2:1: expected '('"}};
  for (const auto& [program, message] : cases) {
    const ProcessResult result = run(language + program);
    INFO(program, " gave ", result.errors);
    CHECK(result.status == 1);
    CHECK(result.errors.find(message) != std::string::npos);
  }
}
