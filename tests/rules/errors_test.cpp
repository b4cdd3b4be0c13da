#include "core/error.h"
#include "tests/rules/show.h"
#include "tests/support/text.h"

#include <doctest/doctest.h>

#include <random>

using namespace egc;
using namespace egc::test;

namespace {

/// The text has a backquote before the token that should be blamed.
void check_refusal(std::string text, std::string_view message) {
  const std::size_t column = text.find('`') + 1;
  std::erase(text, '`');
  const std::string errors = errors_of(text);
  INFO(errors);
  CHECK_MESSAGE(errors.starts_with(fmt::format("test.egr:1:{}: error: ", column)), text);
  CHECK_MESSAGE(has(errors, message), text);
}

} // namespace

TEST_CASE("an error shows its file, line and column, and the uses that lead to it") {
  CHECK(errors_of("def twice(%x) = add %x, %y\n"
                  "template t(W) { rule r ctpop i$W %a => twice(%a) }\n"
                  "\tt(8)\n") == "test.egr:1:25: error: '%y' is not defined\n"
                                 "def twice(%x) = add %x, %y\n"
                                 "                        ^\n"
                                 "test.egr:2:40: note: in this use of 'twice'\n"
                                 "template t(W) { rule r ctpop i$W %a => twice(%a) }\n"
                                 "                                       ^\n"
                                 "test.egr:3:2: note: in this use of 't'\n"
                                 "\tt(8)\n"
                                 "\t^");
}

TEST_CASE("each faulty declaration is reported, and its users are not") {
  const std::string errors = errors_of("op bad(i8 %a) -> = %a\nrule a bad %x => %x\nrule b ctpop i8 %x => %z\n");
  CHECK(errors.starts_with("test.egr:1:18: error: expected a type"));
  CHECK(!has(errors, "test.egr:2:"));
  CHECK(has(errors, "test.egr:3:23: error"));
}

TEST_CASE("faults of syntax and of names") {
  check_refusal("`ctpop", "expected a declaration");
  check_refusal("rule r ctpop i8 %x `-> %x", "expected '=>' or '~>'");
  check_refusal("rule r ctpop i8 %x => (add %x, `%x", "expected ')' after this");
  check_refusal("rule r ctpop i8 %x `\xe2\x87\x92 %x", "U+21D2");
  check_refusal("rule r ctpop`\xc2\xa0i8 %x => %x", "U+00A0");
  check_refusal("const gr`\xf6n = 1", "byte 0xf6");
  check_refusal("rule r ctpop i8 %x => `0x1ffffffffffffffff", "at most 64 bits");
  check_refusal("rule r `popcount i8 %x => %x", "there is no operation");
  check_refusal("rule r icmp `lt i8 %x, %x => 0", "not a comparison");
  check_refusal("rule r `add i8 %x => %x", "takes 2 operands, not 1");
  check_refusal("rule r `load i8 %m, i32 %p align 1 => 0", "needs 'space'");
  check_refusal("const a = 1 setting `a", "already declared at test.egr:1:7");
  check_refusal("def `add(%x) = %x", "built in");
  check_refusal("template t(a, b) {} `t(1)", "takes 2 arguments, not 1");
  check_refusal("template t(a) `{ const", "never closed");
  CHECK(has(errors_of("const a = 1\nmissing(1)"), "2:1: error: there is no template 'missing'"));
  for (const std::string_view text : {std::string_view("\xff\xfer"), {";\0 \0", 4}, {"\0;\0 ", 4}})
    CHECK(errors_of(text).starts_with("test.egr: error: the file is UTF-16 that is damaged or has no byte-order mark"));
  CHECK_THROWS_WITH(read_rule_file("missing.egr"), "missing.egr: error: No such file or directory");
}

TEST_CASE("a faulty token spoils only its declaration") {
  const std::string errors =
      errors_of("const a = \x80\nconst b = \"\nrule r ctpop i8 %x => a + b\nrule s ctpop i8 %x => %y");
  for (const char* place : {"test.egr:1:11: ", "test.egr:2:11: ", "test.egr:4:23: "}) CHECK(has(errors, place));
  CHECK(!has(errors, "test.egr:3:"));
}

TEST_CASE("a slip of spelling gets a suggestion") {
  check_refusal("rule r `ctpp i8 %x => %x", "did you mean 'ctpop'?");
  check_refusal("rule r<W: `widhts> ctpop iW %x => %x", "did you mean 'widths'?");
  check_refusal("rule r ctpop i8 %value => `%vlaue", "did you mean '%value'?");
  check_refusal("rule r add i8 %x, #c => `%c", "did you mean '#c'?");
  check_refusal("rule r ctpop i8 %x => %x `wehn 1", "did you mean 'when'?");
  check_refusal("inst I(`grp i8 %a) -> (gpr i8 %r) sem %r = %a", "did you mean 'gpr'?");
  CHECK(has(errors_of("template twice(a) {}\nconst a = 1\ntwise(1)"), "did you mean 'twice'?"));
  CHECK(!has(errors_of("rule r ctpop i8 %x => %y"), "did you mean"));
}

TEST_CASE("faults of typing") {
  check_refusal("rule r zext i8 %x to i16 => `%x", "this is i8, where i16 is expected");
  check_refusal("rule r<W: widths> zext iW %x to i(2 * W) => `%x", "this is iW, where i(W * 2) is expected");
  check_refusal("rule r concat i16 %x, <2 x i8> %y => zext (add %x, `%y)", "write the type that the operation reads");
  check_refusal("rule r ctpop `%x => %x", "cannot infer");
  check_refusal("rule r `zext i16 %x to i8 => 0", "narrower");
  check_refusal("rule r `slice i16 %x at 9 to i8 => 0", "past the end");
  check_refusal("op f<W: 8|16>(iW %a) -> iW = %a rule r ctpop i32 %x => `f %x", "not declared for W = 32");
  check_refusal("rule r<W: widths> ctpop iW %x => each I in `W: i1 0", "fixed count");
}

TEST_CASE("rules that could not be matched or proved") {
  const std::string negate = "inst NEG(gpr i8 %a) -> (gpr i8 %r) sem %r = -%a asm \"neg\" cost bytes 1 ";
  check_refusal(negate + "rule r ctpop (`NEG %x) => %x", "cannot name an instruction");
  check_refusal("rule r `i8 %x => %x", "must be an operation");
  check_refusal("rule r<`N: lanes, W: widths> and <N x iW> %x, %x => %x", "stands alone nowhere");
  check_refusal("rule r add i8 %x, `#c * 2 => %x", "nothing gives it a value");
  check_refusal("rule r `add i8 %x, %y ~> %x", "use '=>'");
  check_refusal("rule r `add i8 %x, undef ~> %x", "only 'simplify'");
  check_refusal("simplify r add i8 %x, undef ~> or %x, `undef", "only as a whole");
  check_refusal("rule r add i8 %x, %y => %x if %y `== 0", "a guard can use only");
  check_refusal("rule r add i8 %x, %y => %x if `uniform(%y)", "only in the 'when'");
  check_refusal("rule r add i8 %x, %y => `word_bits", "a setting can be used only");
  check_refusal("rule r add i8 %x, #c => %x when #c `== 0", "'when' must be static");
  CHECK(errors_of("simplify r add i8 %x, undef ~> undef  rule s anyext i8 %x to i16 ~> zext %x").empty());
}

TEST_CASE("faulty instructions") {
  const std::string head = "inst I(gpr i8 %a) -> (gpr i8 %r) sem %r = %a ";
  check_refusal("inst I(`xmm i8 %a) -> (gpr i8 %r) sem %r = %a", "no location or immediate 'xmm'");
  check_refusal("inst I(gpr i8 %a) -> (gpr i8 `%r) sem %s = %a", "does not say what '%r' is");
  check_refusal("inst I(gpr i8 `#a) -> (gpr i8 %r) sem %r = #a", "only be an immediate");
  check_refusal("inst I(gpr i8 %a) -> (gpr i8 %r tied `%b) sem %r = %a", "no input '%b'");
  check_refusal("inst `I(gpr i8 %a) -> (gpr i8 %r) sem %r = %a asm \"i\"", "has no 'cost'");
  check_refusal(head + "asm `\"i {%b}\" cost bytes 1", "'%b' is not defined");
  check_refusal(head + "asm `\"i {\" cost bytes 1", "lone '{'");
  check_refusal(head + "asm \"i\" cost bytes 1 form `%r: flag", "same location in all forms");
  check_refusal("cost `J latency 1", "no instruction 'J'");
}

TEST_CASE("recursion and sizes past the limits are refused") {
  check_refusal("def f(%x) = f(`%x) rule r ctpop i8 %x => f(%x)", "does a def use itself?");
  check_refusal("op f(i8 %a) -> i8 = g %a op g(i8 %a) -> i8 = `f %a", "in terms of itself");
  check_refusal("template t() { `t() } t()", "does one use itself?");
  check_refusal("set s = `s|s", "in terms of itself");
  check_refusal("rule r ctpop i8 %x => %a where %a = ~`%a", "in terms of itself");
  check_refusal("op `f<T: lanes x widths, U: lanes x widths, V: 1>(T %a) -> T = %a", "more than four");
  std::string locations;
  for (char name = 'a'; name < 'g'; ++name) locations += fmt::format("location {} bits 8 ", name);
  check_refusal(locations + "location `g bits 8", "at most 8 locations");

  auto refused_for = [](const std::string& text, std::string_view cause) { return has(errors_of(text), cause); };
  CHECK(refused_for("const c = " + repeated("(", 100'000), "nests more than"));
  CHECK(refused_for("const c = 1" + repeated(" + 1", 100'000), "nests more than"));
  CHECK(refused_for("const c = " + repeated("1 ? 1 : ", 100'000), "nests more than"));
  CHECK(refused_for("set s = " + repeated("(1|", 1'000'000), "nests more than"));
  CHECK(refused_for("def f(K) = K ? f(K - 1) + f(K - 1) : 1  set s = f(40)", "steps to expand"));
  CHECK(refused_for("def d(%x) = mul %x, %x  rule r " + repeated("d(", 40) + "i8 %x" + repeated(")", 40) + " => 0",
                    "too large to match"));
}

TEST_CASE("declarations that each use the last many times take no longer for it") {
  std::string lists = "operands l0 = gpr\n", ops = "op o0(i8 %x) -> i8 = ctpop %x\n";
  for (unsigned i = 0; i < 15; ++i)
    lists += fmt::format("operands l{} = gpr{}\n", i + 1, repeated(fmt::format("|l{}", i), 20));
  for (unsigned i = 0; i < 60; ++i) ops += fmt::format("op o{0}(i8 %x) -> i8 = o{1} (o{1} %x)\n", i + 1, i);
  CHECK(errors_of(lists) == "");
  CHECK(has(errors_of(ops + "rule r o60 %x ~> %x"), "use '=>'"));
}

TEST_CASE("a damaged file compiles or gets an error with its place") {
  constexpr std::string_view sound = R"(
    group g = add|icmp eq
    operands any = gpr|small
    def low<N, W>(<N x iW> %v, K) = trunc %v to <N x i(W / K)>
    op pick<T: lanes x 1..64>(T %a, T %b) -> T commutative = select (%a < %b), %a, %b
    template t(name, meaning) {
      inst $name<W: widths>(mem %m, any iW %a, small iW #k) -> (gpr iW %r tied %a, flag@1 i1 %f)
        sem %r = load iW %m, (add? %a, #k) align W / 8 space 1
            %f = $meaning
        requires #k & 1 == 0
        asm "$name {%r:x}, {W}"
        cost latency 0.5, bytes 2 when word_bits > W
        form %a: gpr
    }
    t(A, {icmp ne %r, 0})
    lower r<W: 16|32, V: 8|16 = word_bits, OP: g> OP iW (pick %x, #c), %y => OP iW %z, (each I in 2: low(%y, 2) + I)
      where %z = pick %y, (known_one(%x))
      if W > V && #c != 0 when !uniform(%x)
  )";
  REQUIRE(errors_of(sound) == "");
  std::mt19937 random(1);
  for (unsigned round = 0; round < 3000; ++round) {
    std::string text(sound);
    const std::size_t place = random() % text.size(), removed = random() % 8, from = random() % text.size();
    text.replace(place, removed, sound.substr(from, random() % 8));
    const std::string errors = errors_of(text);
    INFO(text);
    CHECK((errors.empty() || (errors.starts_with("test.egr:") && errors.ends_with('^'))));
  }
}
