#include "rules/resolve.h"
#include "tests/rules/show.h"

#include <doctest/doctest.h>

using namespace egc;
using namespace egc::test;

namespace {

constexpr std::string_view adder = R"(
  operands source = gpr|small
  inst ADD<W: widths>(gpr iW %a, source iW %b) -> (gpr iW %r tied %a, flag@3 i1 %carry early) commutative
    sem   %r = add %a, %b
          %carry = icmp ult %r, %a
    asm   "add{W / 8} {%r:low}, {{{%b}}}"
    cost  latency 1, throughput 0.25, bytes 3
    cost  latency 2 when W == 64
    when  word_bits >= W
    ports 1
    tags  alu, short
    form  %b: gpr, %r: gpr
    tags  long
    late
  cost ADD throughput 1 / 2 when word_bits == 16
)";

std::string with_adder(std::string_view text) {
  return std::string(adder).append(text);
}

} // namespace

TEST_CASE("locations and immediates") {
  const Library library = compile_text("");
  const Location &gpr = library.locations[0], &flag = library.locations[1];
  CHECK(std::tuple(gpr.unit_bits, gpr.max_bits, gpr.max_alignment, gpr.opaque) == std::tuple(32, 128, 2, false));
  CHECK(std::tuple(flag.max_bits, flag.file, flag.registers_per_unit) == std::tuple(1, 0, 2));
  CHECK((flag.uniform && flag.uses_port && flag.opaque));
  const Immediate& small = library.immediates[0];
  CHECK(show(library, small.scope, small.accepts) == "icmp ule<1,W>(add<1,W>(#c, 16:1xW), 80:1xW)");
  CHECK(static_text(library, small.scope, small.when) == "word_bits == 32");
  CHECK((small.bytes == 1 && small.uses_port));
}

TEST_CASE("a modifier is known by its places") {
  const Library library = compile_text(R"(
    modifier inverse
    modifier doubling
    inst INVERT(gpr i32 %a) -> (inverse i32 %r)  sem %r = xor %a, -1  asm "~{%a}"
    inst DOUBLE(doubling i32 %a) -> (gpr i32 %r)  sem %r = shl %a, 1  shows scale "2"
    inst PASS(gpr|inverse i32 %a) -> (gpr|doubling i32 %r)
      sem %r = %a  needs inverse|doubling  asm "pass {%r}, {%a}" optional " *{%r.scale:1}"  cost latency 1)");
  const auto operation = [&](const char* name) { return library.operations[*library.find_operation(name)]; };
  CHECK(operation("INVERT").modifies == Operation::AnInput);
  CHECK(operation("DOUBLE").modifies == Operation::AResult);
  CHECK(operation("PASS").modifies == Operation::Nothing);
  const Form& form = library[operation("PASS").forms][0];
  CHECK(std::tuple(library[form.inputs][0].modifiers, library[form.results][0].modifiers, form.needs) ==
        std::tuple(1, 2, 3));
  const AsmPiece& field = library[form.text].back();
  CHECK((field.kind == AsmPiece::ResultField && library[field.name] == "scale" && library[field.text] == "1"));
}

TEST_CASE("a later form is the first with some clauses replaced") {
  const Library library = compile_text(adder);
  const Operation& add = library.operations[*library.find_operation("ADD")];
  REQUIRE(add.forms.count == 2);
  const Form &first = library[add.forms][0], &second = library[add.forms][1];
  CHECK(library[first.inputs][1].immediates == 1);
  CHECK(library[second.inputs][1].immediates == 0);
  CHECK(library[first.results][0].tied == 0);
  CHECK(library[second.results][0].tied == -1);
  CHECK((library[second.results][1].fixed == 3 && library[second.results][1].early));
  CHECK(first.tags == (library.tag("alu") | library.tag("short")));
  CHECK(second.tags == library.tag("long"));
  CHECK((!first.late && second.late && second.ports == 1));
  CHECK(static_text(library, add.scope, second.when) == "W <= word_bits");

  const auto costs = library[second.costs];
  REQUIRE(costs.size() == 3);
  CHECK(std::tuple(costs[1].latency, costs[1].throughput, costs[1].bytes) == std::tuple(2, 0.25, 3));
  CHECK(std::tuple(costs[2].latency, costs[2].throughput, costs[2].bytes) == std::tuple(1, 0.5, 3));
  CHECK(static_text(library, add.scope, costs[1].when) == "W == 64");

  const auto text = library[second.text];
  REQUIRE(text.size() == 7);
  CHECK(static_text(library, add.scope, text[1].index) == "W / 8");
  CHECK((text[3].kind == AsmPiece::Result && library[text[3].text] == "low"));
  CHECK(library[text[4].text] == ", {");
  CHECK((text[5].kind == AsmPiece::Input && text[5].index == 1));
}

TEST_CASE("each result's meaning is a pattern") {
  CHECK(show_rules(adder) == "add<1,W>(%a, %b) => ADD<W>(%a, %b)\n"
                             "icmp ult<1,W>(add<1,W>(%a, %b), %a) => ADD<W>(%a, %b).1");
}

TEST_CASE("the results of one application share their operands, and no others do") {
  const Library library = compile_text(with_adder(R"(
    rule r add i64 %x, %y => select %c, %sum, (ADD %y, %x) where %sum, %c = ADD %x, %y)"));
  const auto parts = library[library.exprs[library.rules.back().replacement].operands];
  CHECK(library.exprs[parts[0]].index == 1);
  CHECK(library.exprs[parts[0]].operands.first == library.exprs[parts[1]].operands.first);
  CHECK(library.exprs[parts[0]].operands.first != library.exprs[parts[2]].operands.first);
  CHECK(show_rules(with_adder("rule r icmp eq i8 %x, %y => (ADD %x, 1).carry")).ends_with("ADD<8>(%x, 1:1x8).1"));
}

TEST_CASE("no pattern comes from a meaning that cannot be matched") {
  auto compile = [](std::string_view clauses) {
    return compile_text(std::string("inst I(gpr i32 %a, small i32 #b) -> (gpr i32 %r) asm \"i\" cost bytes 1 sem %r = ")
                            .append(clauses));
  };
  CHECK(compile("sub %a, #b").rules.size() == 1);
  CHECK(compile("ctpop (add? %a, #b)").rules.size() == 2);
  CHECK(compile("add? %a, #b").rules.size() == 1);
  CHECK(compile("sub %a, #b manual").rules.empty());
  CHECK(compile("ctpop %a").rules.empty());
  CHECK(compile("sub %a, #b * 4").rules.empty());
  const Library open = compile("select %a == #b, %a, undef");
  CHECK(open.rules.empty());
  CHECK(open.results[0].unspecified);
}

TEST_CASE("a copy is known by its meaning") {
  const Library library =
      compile_text("inst MOV(gpr|small i32 %a) -> (gpr i32 %r) sem %r = %a asm \"mov\" cost bytes 1");
  CHECK(library.operations.back().is_copy);
  CHECK(library.rules.empty());
}

TEST_CASE("an op is defined by its meaning unless that leaves bits open") {
  CHECK(show_rules("op twice<W: widths>(iW %a) -> iW = once %a + %a  op once<W: widths>(iW %a) -> iW = -%a") ==
        "twice<W>(%a) => once<W>(add<1,W>(%a, %a))\nonce<W>(%a) => sub<1,W>(0:1xW, %a)");
  CHECK(show_rules("op wide(i8 %a) -> i16 = anyext %a  op via(i8 %a) -> i16 = ~wide(%a)").empty());
}

TEST_CASE("the resolver finds an op only at the types that it is declared for") {
  const Library library = compile_text(with_adder(R"(
    op widen<N: lanes, W: widths>(<N x iW> %a) -> <N x i(2 * W)> = zext %a if N * W <= 64)"));
  const ir::OperationResolver resolve = operation_resolver(library);
  auto widen = [&](std::uint16_t lanes, std::uint16_t from, std::uint16_t to) {
    const ir::Type operand{ir::Type::Integer, true, lanes, from};
    return resolve("widen", {&operand, 1}, {ir::Type::Integer, true, lanes, to});
  };
  CHECK(widen(4, 8, 16) == Operator(*library.find_operation("widen"), 4, 8));
  CHECK_FALSE(widen(3, 8, 16));
  CHECK_FALSE(widen(4, 8, 32));
  CHECK_FALSE(widen(4, 32, 64));
  const ir::Type byte{ir::Type::Integer, false, 1, 8}, bytes[] = {byte, byte};
  CHECK_FALSE(resolve("widen", bytes, byte));
  CHECK_FALSE(resolve("ADD", bytes, byte));
}
