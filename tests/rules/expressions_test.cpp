#include "tests/rules/show.h"

#include <doctest/doctest.h>

using namespace egc;
using namespace egc::test;

TEST_CASE("types flow from operands, results and users") {
  CHECK(show_rules("rule r<N: lanes, W: widths> add <N x iW> %x, %x => shl %x, 1") ==
        "add<N,W>(%x, %x) => shl<N,W>(%x, 1:NxW)");
  CHECK(show_rules("rule r<T: lanes x widths> sub T %x, %x => 0") ==
        "sub<T.lanes,T.width>(%x, %x) => 0:T.lanesxT.width");
  CHECK(show_rules("rule r<W: widths> add iW (zext i1 %c), %y => select %c, %y + 1, %y") ==
        "add<1,W>(zext<1,1,W>(%c), %y) => select<1,W>(%c, add<1,W>(%y, 1:1xW), %y)");
  CHECK(show_rules("rule r<W: widths> concat iW %a, %b to i(3 * W) => zext %b") ==
        "concat<W,W * 2>(%a, %b) => zext<1,W * 2,W * 3>(%b)");
}

TEST_CASE("a value can be read as any type of its size") {
  CHECK(show_rules("rule r add i64 %x, %y => add (bitcast %x to <2 x i32>), 1") ==
        "add<1,64>(%x, %y) => add<2,32>(%x, 1:2x32)");
  CHECK(show_rules("rule r ctpop i64 %x => sub <4 x half> %x, %x") == "ctpop<1,64>(%x) => sub<4,16>(%x, %x)");
  CHECK(show_rules("rule r select i1 %c, <2 x i8> %a, %a => select %c, %a, 1") ==
        "select<1,16>(%c, %a, %a) => select<1,16>(%c, %a, 1:2x8)");
}

TEST_CASE("sugar becomes primitives") {
  CHECK(show_rules("rule r icmp sgt i8 %a, %b => %a >= %b") == "icmp slt<1,8>(%b, %a) => icmp ule<1,8>(%b, %a)");
  CHECK(show_rules("rule r trunc <2 x i16> %v to <2 x i8> => each I in 2: extract %v at 16 * I to i8") ==
        "slice<2,16,8,0>(%v) => concat<8,8>(slice<1,32,8,0>(%v), slice<1,32,8,16>(%v))");
  CHECK(show_rules("rule r sub i8 %a, %b => %a + ~%b * -1") ==
        "sub<1,8>(%a, %b) => add<1,8>(%a, mul<1,8>(xor<8>(%b, -1:1x8), -1:1x8))");
  CHECK(show_rules("simplify r zext i8 %a to i8 => sext %a to i8") == "zext<1,8,8>(%a) => %a");
}

TEST_CASE("static expressions fold, with bitwise operators above comparisons") {
  CHECK(show_rules("const k = 3 rule r ctpop i8 %x => (k | 4 == 7) + (1 << k) + ceil_pow2(k) + (k > 3 ? 100 : 0x10)") ==
        "ctpop<1,8>(%x) => 29:1x8");
  const Library library = compile_text(
      "rule r<N: lanes, W: widths> zext <N x iW> %x to <N x i(W + W)> => zext %x to <N x i(1 * 4 * W / 2)>");
  CHECK(library.rules[0].pattern == library.rules[0].replacement);
  CHECK(library.rules[0].scope.exprs.count == 2);
}

TEST_CASE("sizes that may differ are left for the prover") {
  const Library library =
      compile_text("rule r<W: widths> ctpop iW %x => concat %h, %h where %h = trunc %x to i(W / 2)");
  const Scope& scope = library.rules[0].scope;
  REQUIRE(scope.equal_sizes.count == 2);
  CHECK(static_text(library, scope, library[scope.equal_sizes][0]) == "(W / 2) * 2");
  CHECK(static_text(library, scope, library[scope.equal_sizes][1]) == "W");
}

TEST_CASE("defs expand in patterns, and take static integers, values, types and operations") {
  CHECK(show_rules("rule r not(not i8 %x) => %x  def not(%v) = xor %v, -1") ==
        "xor<8>(xor<8>(%x, -1:1x8), -1:1x8) => %x");
  CHECK(show_rules("def signs<N, W>(<N x iW> %v) = bitcast (icmp slt %v, 0) to iN\n"
                   "rule r signs(<4 x i8> %v) => 0") == "icmp slt<4,8>(%v, 0:4x8) => 0:1x4");
  CHECK(show_rules("def wide(OP, T, %v) = OP (zext %v to T), 1  rule r sext i8 %x to i16 => wide(sub, i16, %x)") ==
        "sext<1,8,16>(%x) => sub<1,16>(zext<1,8,16>(%x), 1:1x16)");
  CHECK(show_rules("def sum(K) = K == 0 ? 0 : K + sum(K - 1)  rule r ctpop i8 %x => sum(4)") ==
        "ctpop<1,8>(%x) => 10:1x8");
}

TEST_CASE("a guard splits into its static part and its constants") {
  const Library library = compile_text(R"(
    def fits(#c, W) = W > 8 && #c < 5
    rule r<W: widths> add iW %x, #c => or %x, #c
      if fits(#c, W) && known_zero(%x) | ~#c == -1
      when uniform(%x) && W <= word_bits)");
  const Rule& rule = library.rules[0];
  CHECK(static_text(library, rule.scope, rule.requirement) == "8 < W");
  CHECK(static_text(library, rule.scope, rule.when) == "uniform(%x) && (W <= word_bits)");
  REQUIRE(rule.guards.count == 2);
  CHECK(show(library, rule.scope, library[rule.guards][0]) == "icmp ult<1,W>(#c, 5:1xW)");
  CHECK(show(library, rule.scope, library[rule.guards][1]) ==
        "icmp eq<1,W>(or<W>(known %x, xor<W>(#c, -1:1xW)), -1:1xW)");
  CHECK(library.exprs[library[rule.guards][1]].is_constant);
  CHECK_FALSE(library.exprs[rule.pattern].is_constant);
}

TEST_CASE("operation variables and optional offsets make several rules") {
  CHECK(show_rules("group g = sub|icmp ugt  rule r<OP: g|xor> OP i8 %x, %x => 0") ==
        "sub<1,8>(%x, %x) => 0:1x8\nicmp ult<1,8>(%x, %x) => 0:1x1\nxor<8>(%x, %x) => 0:1x8");
  constexpr std::string_view offset =
      "rule r load i8 %m, (add? i32 %p, #k) align 1 space 3 => trunc #k when uniform(%p)";
  CHECK(show_rules(offset) == "load<8,32,1,3>(%m, add<1,32>(%p, #k)) => slice<1,32,8,0>(#k)\n"
                              "load<8,32,1,3>(%m, %p) => slice<1,32,8,0>(0:1x32)");
  CHECK(compile_text(offset).rules[1].scope.values.count == 2);
}

TEST_CASE("templates paste into names and strings, and may use each other") {
  const Library library = compile_text(R"(
    outer(and, 16)
    template outer(name, W) { inner($name_$W, {$name i$W %a, %b}, "${name}x") }
    template inner(name, meaning, text) {
      inst $name(gpr i16 %a, gpr i16 %b) -> (gpr i16 %r) sem %r = $meaning asm "$text $1" cost bytes 2
    })");
  CHECK(library.find_operation("and_16"));
  CHECK(show(library, library.rules[0].scope, library.rules[0].pattern) == "and<16>(%a, %b)");
  CHECK(library[library[library.forms[0].text][0].text] == "andx $1");
}

TEST_CASE("an extended library keeps its rules first") {
  const RuleSource more{"more.egr", "simplify second<W: widths> xor iW %x, %x => 0"};
  const Library library = extend_library(compile_text("simplify first sub i8 %x, %x => 0"), {&more, 1});
  REQUIRE(library.rules.size() == 2);
  CHECK(library[library.rules[0].name] == "first");
  CHECK(library.describe(library.rules[1].place) == "more.egr:1:10");
}
