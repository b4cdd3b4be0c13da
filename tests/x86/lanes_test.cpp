// Integer lanes: the idioms of targets/x86/lanes/, run at many shapes, and the instructions chosen for the main ones.

#include "tests/x86/support.h"

#include <doctest/doctest.h>

#include <algorithm>

namespace egc::test::x86 {

namespace {

/// A body that makes %r, of the narrow type `{n}` or the wide one `{w}`, or a lane of either. It may read %a and %b,
/// which are narrow, their zero extensions %za and %zb and sign extensions %sa and %sb, and the wide %x.
struct Idiom {
  const char *name, *result, *body;
};

constexpr Idiom idioms[] = {
    {"zext", "{w}", "%r = add {w} %za, %x"},
    {"sext", "{w}", "%r = add {w} %sa, %x"},
    {"trunc", "{n}", "%r = trunc {w} %x to {n}"},
    {"in place", "{w}", "%t = trunc {w} %x to {n}\n %r = sext {n} %t to {w}"},
    {"logic", "{w}", "%r = xor {w} %sa, %sb"},
    {"product", "{n}", "%r = mul {n} %a, %b"},
    {"wide product", "{w}", "%r = mul {w} %sa, %sb"},
    {"narrowed product", "{n}", "%m = mul {w} %x, %zb\n %r = trunc {w} %m to {n}"},
    {"umulh", "{n}", "%m = mul {w} %za, %zb\n %s = lshr {w} %m, splat ({W} {bits})\n %r = trunc {w} %s to {n}"},
    {"smulh", "{n}", "%m = mul {w} %sa, %sb\n %s = lshr {w} %m, splat ({W} {bits})\n %r = trunc {w} %s to {n}"},
    {"average", "{n}",
     "%s = add {w} %za, %zb\n %t = add {w} %s, splat ({W} 1)\n %h = lshr {w} %t, splat ({W} 1)\n"
     "%r = trunc {w} %h to {n}"},
    {"distance", "{n}", "%d = sub {w} %za, %zb\n %m = call {w} @llvm.abs({w} %d, i1 0)\n %r = trunc {w} %m to {n}"},
    {"signed pack", "{n}",
     "%l = call {w} @llvm.smin({w} %x, {w} splat ({W} {smax}))\n"
     "%m = call {w} @llvm.smax({w} %l, {w} splat ({W} {smin}))\n %r = trunc {w} %m to {n}"},
    {"unsigned pack", "{n}",
     "%l = call {w} @llvm.smax({w} %x, {w} zeroinitializer)\n"
     "%m = call {w} @llvm.smin({w} %l, {w} splat ({W} {umax}))\n %r = trunc {w} %m to {n}"},
    {"limit", "{n}", "%m = call {w} @llvm.umin({w} %x, {w} splat ({W} {umax}))\n %r = trunc {w} %m to {n}"},
    {"saturated sum", "{n}",
     "%s = add {n} %a, %b\n %c = icmp ult {n} %s, %a\n %r = select {c} %c, {n} splat ({N} -1), {n} %s"},
    {"saturated difference", "{n}", "%m = call {n} @llvm.umax({n} %a, {n} %b)\n %r = sub {n} %m, %b"},
    {"signed saturation", "{n}", "%r = call {n} @llvm.ssub.sat({n} %a, {n} %b)"},
    {"least lane", "{N}", "%r = call {N} @llvm.vector.reduce.smin({n} %a)"},
    {"product of lanes", "{N}", "%o = or {n} %a, splat ({N} 1)\n %r = call {N} @llvm.vector.reduce.mul({n} %o)"},
    {"sum of distances", "{W}",
     "%d = sub {w} %za, %zb\n %m = call {w} @llvm.abs({w} %d, i1 0)\n %r = call {W} @llvm.vector.reduce.add({w} %m)"},
    {"dot product", "{W}", "%m = mul {w} %sa, %sb\n %r = call {W} @llvm.vector.reduce.add({w} %m)"},
};

struct Widening {
  Shape narrow;
  unsigned wide;
};

void add_idiom(Functions& functions, const Idiom& idiom, Widening types) {
  const unsigned bits = types.narrow.width;
  auto expand = [&](std::string_view text) {
    const std::int64_t most = (std::int64_t(1) << (bits - 1)) - 1;
    return fmt::format(fmt::runtime(text), fmt::arg("n", types.narrow.type()),
                       fmt::arg("w", types.narrow.at_width(types.wide)), fmt::arg("c", types.narrow.at_width(1)),
                       fmt::arg("N", fmt::format("i{}", bits)), fmt::arg("W", fmt::format("i{}", types.wide)),
                       fmt::arg("bits", bits), fmt::arg("smax", most), fmt::arg("smin", -most - 1),
                       fmt::arg("umax", 2 * most + 1));
  };
  const std::string extensions = "%za = zext {n} %a to {w}\n %zb = zext {n} %b to {w}\n"
                                 "%sa = sext {n} %a to {w}\n %sb = sext {n} %b to {w}\n";
  functions.add(expand(std::string(idiom.name) + " {n} {W}"), expand(idiom.result), expand("{n} %a, {n} %b, {w} %x"),
                expand(extensions + idiom.body));
}

/// The instructions other than moves.
Mnemonics chosen(std::string_view name, Widening types, const char* cpu_name = "x86-64") {
  Functions functions;
  add_idiom(functions, *std::ranges::find(idioms, name, &Idiom::name), types);
  Mnemonics code = mnemonics(compile_with_egc(functions.ir(), cpu(cpu_name)));
  std::erase_if(code, [](const std::string& mnemonic) { return mnemonic.starts_with("mov") || mnemonic == "retq"; });
  return code;
}

} // namespace

TEST_CASE("idioms of integer lanes, on short, whole, long and odd vectors") {
  constexpr Widening shapes[] = {{{16, 8}, 16}, {{16, 8}, 32}, {{4, 8}, 32},  {{8, 16}, 32}, {{3, 16}, 32},
                                 {{4, 32}, 64}, {{8, 16}, 64}, {{4, 24}, 32}, {{16, 4}, 8}};
  Functions functions;
  for (const Widening types : shapes)
    for (const Idiom& idiom : idioms) add_idiom(functions, idiom, types);
  for (const char* name : {"x86-64", "penryn"}) check_compiled(functions.ir(), name);
}

TEST_CASE("arithmetic between an extension and a truncation is one instruction on the narrow lanes") {
  CHECK(chosen("average", {{16, 8}, 32}) == Mnemonics{"pavgb"});
  CHECK(chosen("average", {{4, 16}, 32}) == Mnemonics{"pavgw"});
  CHECK(chosen("umulh", {{16, 16}, 32}) == Mnemonics{"pmulhuw", "pmulhuw"});
  CHECK(chosen("smulh", {{8, 16}, 32}) == Mnemonics{"pmulhw"});
  CHECK(chosen("saturated sum", {{8, 8}, 16}) == Mnemonics{"paddusb"});
  CHECK(chosen("saturated difference", {{8, 16}, 32}) == Mnemonics{"psubusw"});
}

TEST_CASE("truncation with saturation takes only packs") {
  CHECK(chosen("signed pack", {{8, 16}, 32}) == Mnemonics{"packssdw"});
  CHECK(chosen("signed pack", {{8, 16}, 64}) == Mnemonics{"packssdw", "packssdw", "packssdw"});
  CHECK(chosen("unsigned pack", {{16, 8}, 32}) == Mnemonics{"packssdw", "packssdw", "packuswb"});
  CHECK(chosen("unsigned pack", {{8, 16}, 32}, "penryn") == Mnemonics{"packusdw"});
}

TEST_CASE("reductions find the instructions that work across lanes") {
  CHECK(chosen("sum of distances", {{16, 8}, 32}) == Mnemonics{"psadbw", "pshufd", "paddq"});
  CHECK(chosen("dot product", {{8, 16}, 32}).front() == "pmaddwd");
  CHECK(std::ranges::count(chosen("least lane", {{16, 8}, 16}, "penryn"), "phminposuw") == 1);
}

TEST_CASE("lanes of an odd width stay in their vector register") {
  CHECK(chosen("product", {{4, 24}, 32}, "penryn") == Mnemonics{"pmulld"});
}

} // namespace egc::test::x86
