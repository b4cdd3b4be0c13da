#include "core/concrete.h"
#include "tests/validate/support.h"
#include "verify/validate/words.h"

#include <doctest/doctest.h>

#include <cmath>

using namespace egc;
using namespace egc::test;
using namespace egc::validate;
using llvm::APInt;

namespace {

/// Computes %r from the loaded %a, %b and %c, all of the type T.
std::string on_three(std::string_view type, std::string body) {
  body = "%i = call i32 @llvm.amdgcn.workitem.id.x()\n %from = getelementptr [4 x T], PTR %q, i32 %i\n"
         "%to = getelementptr T, PTR %p, i32 %i\n %all = load <4 x T>, PTR %from\n"
         "%a = extractelement <4 x T> %all, i32 0\n %b = extractelement <4 x T> %all, i32 1\n"
         "%c = extractelement <4 x T> %all, i32 2\n" +
         body + "\n store T %r, PTR %to";
  for (std::size_t at = body.size(); at-- > 1;)
    if (body[at] == 'T' && body[at - 1] != 'P') body.replace(at, 1, type);
  return body;
}

/// Z3 may take long to find the floats that refute it, so the budget is small.
void check_not_proved(const std::string& source, const std::string& compiled) {
  const TargetRequest gpu = target("amdgcn--", "gfx900");
  const Verdict verdict =
      validate_module(read_text_for(module_of(gpu, source), gpu), compile_with_egc(module_of(gpu, compiled), gpu),
                      {.budget = 200'000, .trials = 1})[0];
  CHECK((verdict.status == Status::Tested || verdict.status == Status::Refuted));
}

bool same_but_for_nans(const APInt& a, const APInt& b) {
  return a == b || (a.getBitWidth() > 1 && ((a ^ b).isSignMask() && std::isnan(decode_float(a))));
}

} // namespace

// The normal form is trusted, so each step is compared with concrete arithmetic on its operands' values.
TEST_CASE("floats in a circuit agree with concrete arithmetic") {
  for (unsigned seed = 0; seed < 60; ++seed) {
    run::Random random(seed);
    Circuit circuit;
    WordDomain words(circuit);
    const unsigned width = random.pick({16U, 32U, 64U});
    std::vector<validate::Word> pool{words.junk(width), words.junk(width)};
    auto operand = [&] {
      if (random.percent(15))
        return WordDomain::constant(encode_float(random.pick({1.0, -1.0, 0.0, -0.0, 2.0, 0.1}), width));
      const validate::Word edge = WordDomain::constant(random.edge_float(width));
      validate::Word word =
          random.percent(25) ? words.select(words.junk(1), edge, random.pick(pool)) : random.pick(pool);
      word.back() = random.pick({word.back(), word.back(), negated(word.back()), never});
      return word;
    };
    auto check = [&](Primitive code, const std::vector<validate::Word>& in, unsigned bits) {
      const validate::Word result = is_float(code) ? words.floating(code, in) : words.convert(code, in[0], bits);
      for (unsigned sample = 0; sample < Samples::count; sample += 3) {
        std::vector<APInt> values;
        for (const validate::Word& word : in) values.push_back(circuit.samples().value(word, sample));
        ConcreteDomain concrete;
        INFO(describe(code).name, " at ", width, " bits, seed ", seed);
        REQUIRE(same_but_for_nans(circuit.samples().value(result, sample), Box{code, bits}.meaning(concrete, values)));
      }
      return result;
    };
    for (unsigned step = 0; step < 12; ++step) {
      const auto code = Primitive(FAdd + random.below(FRoundEven - FAdd + 1));
      const auto comparison = Primitive(FEq + random.below(FUnordered - FEq + 1));
      std::vector<validate::Word> in(describe(code).arity);
      std::ranges::generate(in, operand);
      pool.push_back(check(code, in, width));
      pool.push_back(check(FMul, {operand(), operand()}, width));
      check(comparison, {operand(), operand()}, 1);
      const validate::Word whole = check(random.pick({FPToSISat, FPToUISat}), {operand()}, 32);
      pool.push_back(check(random.pick({SIToFP, UIToFP}), {whole}, width));
      if (width == 64) continue;
      const validate::Word wide = check(FPExt, {operand()}, random.pick({2 * width, 64U}));
      check(comparison, {wide, check(FPExt, {operand()}, wide.size())}, 1);
      pool.push_back(check(FPTrunc, {wide}, width));
    }
  }
}

TEST_CASE("float arithmetic is proved with modifiers, and through a wider type") {
  for (const char* type : {"half", "float", "double"})
    check_both_compilers(on_three(type, "%n = fneg T %a\n %m = call T @llvm.fabs(T %b)\n %s = fmul T %n, %m\n"
                                        "%d = fsub T %c, %s\n %f = call T @llvm.trunc(T %d)\n"
                                        "%l = fcmp ult T %f, %a\n %k = select i1 %l, T %f, T %d\n %r = fadd T %k, %k"),
                         Status::Proved);
}

TEST_CASE("floats are not associative, and a zero has a sign") {
  check_not_proved(on_three("float", "%s = fadd T %a, %b\n %r = fadd T %s, %c"),
                   on_three("float", "%s = fadd T %b, %c\n %r = fadd T %s, %a"));
  check_gcn_pair(on_three("float", "%r = fsub T %a, %b"), on_three("float", "%s = fsub T %b, %a\n %r = fneg T %s"),
                 Status::Refuted);
}

TEST_CASE("a multiply-add is fused or not, and nothing else") {
  const std::string either = on_three("float", "%r = call T @llvm.fmuladd(T %a, T %b, T %c)"),
                    fused = replaced(either, "fmuladd", "fma"),
                    unfused = on_three("float", "%s = fmul T %a, %b\n %r = fadd T %s, %c");
  check_gcn_pair(either, fused, Status::Proved);
  check_gcn_pair(either, unfused, Status::Proved);

  const std::string neither =
      on_three("float", "%f = call T @llvm.fma(T %a, T %b, T %c)\n %s = fmul T %a, %b\n"
                        "%u = fadd T %s, %c\n %e = fcmp ueq T %f, %u\n %r = select i1 %e, T %u, T 0.0");
  check_not_proved(either, neither);
  check_not_proved(fused, unfused);
}

TEST_CASE("a proof names the assumed rules that it rests on") {
  const TargetRequest gpu = target("amdgcn--", "gfx900");
  for (const auto& [type, operation] :
       {std::pair("float", "fdiv"), std::pair("i32", "sdiv"), std::pair("i32", "urem")}) {
    const std::string body = on_three(type, fmt::format("%r = {} T %a, %b", operation)), ir = module_of(gpu, body);
    const Verdict verdict = validate_module(read_text_for(ir, gpu), compile_with_egc(ir, gpu))[0];
    INFO(ir, verdict.detail);
    CHECK(verdict.status == Status::Proved);
    CHECK(verdict.assumed.size() == 1);
    check_not_proved(body, replaced(body, " %a, %b", " %b, %a"));
  }
}
