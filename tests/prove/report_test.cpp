#include "rules/compile.h"
#include "tests/support/text.h"
#include "verify/prove/prover.h"

#include <doctest/doctest.h>

namespace egc::prove {
namespace {

using test::has;

std::string report(const std::string& rule) {
  Prover prover({.cache_folder = ""});
  prover.add_library(Library::own(compile_rules({{{"a.egr", rule}}})));
  return prover.run().back().verdict.reason;
}

TEST_CASE("a counterexample shows the smallest types, the inputs and each value of both sides") {
  CHECK(report("rule r<W: 8|16> sub iW %x, 1 => select (icmp eq %x, 200), 0, (add %x, -1)") ==
        "the two sides differ\n"
        "  at W = 8\n"
        "  given\n"
        "    %x = i8 0xc8 (-56)\n"
        "  pattern\n"
        "    %1 = sub %x, 1 = i8 0xc7 (-57)\n"
        "  replacement\n"
        "    %2 = icmp eq %x, 200 = i1 0x1\n"
        "    %3 = add %x, -1 = i8 0xc7 (-57)\n"
        "    %4 = select %2, 0, %3 = i8 0x0\n"
        "  a concrete run gives the same values\n"
        "  it holds at none of its types");
}

TEST_CASE("inputs are shrunk") {
  CHECK(has(report("rule r add <2 x i32> %x, %y => xor %x, %y"),
            "%x = <2 x i32> <0x1, 0x0>\n    %y = <2 x i32> <0x1, 0x0>"));
  CHECK(has(report("rule r add i64 %x, 1 => select (icmp eq (and %x, 0x1100), 0x1100), 0, (add %x, 1)"),
            "%x = i64 0x1100 "));
  CHECK(has(report("rule r<W: 1..16384> xor iW %x, %y => or %x, %y"), "at W = 1\n"));
}

TEST_CASE("a report says where the rule does hold") {
  CHECK(report("rule r<N: 1|2, W: 1|8> add <N x iW> %x, %y => xor %x, %y").ends_with("it holds where W = 1"));
  CHECK(report("rule r<W: 1..12> shl iW %x, 8 => 0").ends_with("it holds where W = 4..8"));
  CHECK(report("rule r<A: 1|2, W: 2|4> shl iW %x, A => (shl %x, A) ^ (A + W != 4 ? 1 : 0)")
            .ends_with("it holds at A = 2, W = 2"));
  CHECK(report("rule r<OP: add|mul|or> OP i8 %x, 0 => %x").ends_with("it holds for add(%x, _), or(%x, _)"));
}

TEST_CASE("a report says when only a refinement holds") {
  const std::string note = "only '~>' holds";
  CHECK(has(report("rule r anyext i8 %x to i16 => zext %x to i16"), note));
  CHECK(!has(report("rule r anyext i8 %x to i16 => zext (add %x, 1) to i16"), note));
}

TEST_CASE("a counterexample shows memory") {
  const std::string text = report("rule r store i16 %m, i32 %p, 0x102 align 1 space 0\n"
                                  "  => store i16 %m, %p, 0x201 align 1 space 0");
  CHECK(has(text, "%1 = store %m, %p, 258 = mem {0x0: 02 01}"));
  CHECK(has(text, "%2 = store %m, %p, 513 = mem {0x0: 01 02}"));
}

} // namespace
} // namespace egc::prove
