#include "isel/explain/why_not.h"
#include "isel/pipeline.h"
#include "rules/compile.h"
#include "tests/support/compile.h"
#include "tests/support/process.h"

#include <doctest/doctest.h>
#include <llvm/ADT/StringExtras.h>

using namespace egc;
using namespace egc::test;
using llvm::StringRef;

namespace {

constexpr std::string_view mixed = R"(define i32 @mixed(i32 %x, i32 %y, ptr %p) {
  %z = add i32 %y, 0
  %m = mul i32 %z, 8
  %a = add i32 %x, %m
  %l = load i32, ptr %p, align 2
  %s = sub i32 %x, %x
  %o = or i32 %s, 77
  %b = xor i32 %a, %l
  %c = and i32 %b, %o
  ret i32 %c
})";

CompiledModule compile(const TargetedModule& source, CompileOptions options, const Library* library = nullptr) {
  options.target = source.options;
  CompiledModule compiled = compile_module(source.module, source.backend, library ? *library : source.library, options);
  REQUIRE(compiled.errors == std::vector<std::string>());
  return compiled;
}

std::string without_comments(StringRef assembly, char sign) {
  std::string code;
  for (const StringRef line : llvm::split(assembly, '\n'))
    if (const StringRef kept = line.split(sign).first.rtrim(); !kept.empty()) code += kept.str() + '\n';
  return code;
}

/// The line of the first instruction with this name, and the comments below it.
StringRef note_on(StringRef assembly, const std::string& mnemonic) {
  const StringRef rest = assembly.split('\t' + mnemonic).second;
  return rest.split("\n\t").first;
}

bool selects(const FunctionRecord& record, std::string_view rule) {
  return llvm::any_of(record.rules, [&](const auto& selected) { return selected.name == rule; });
}

} // namespace

TEST_CASE("each instruction is explained by its own IR and rules") {
  const std::string assembly = compile(read_text_for(mixed, {}), {.explain = true}).assembly;
  INFO(assembly);
  const auto check = [&](const std::string& mnemonic, std::vector<StringRef> wanted, std::vector<StringRef> unwanted) {
    for (const StringRef text : wanted) CHECK(note_on(assembly, mnemonic).contains(text));
    for (const StringRef text : unwanted) CHECK_FALSE(note_on(assembly, mnemonic).contains(text));
  };
  check("leal",
        {"%z =", "%m =", "%a =", "neutral_zero (rules/generic/algebra.egr:", "mul_by_power_of_two", "AT_SCALED"},
        {"%b =", "sub_self"});
  check("xorl", {"%l =", "%b =", "IN_MEMORY", "runner-up XOR at"}, {"%a =", "%c ="});
  check("andl", {"%s =", "%o =", "%c =", "sub_self"}, {"%b =", "neutral_zero"});
}

TEST_CASE("explained code is the same code, and still runs and assembles") {
  const auto check = [](const std::string& example, const TargetRequest& request, char sign) {
    const std::string ir = read_file(EGC_SOURCE_DIR "/examples/" + example);
    const TargetedModule source = read_text_for(ir, request);
    const CompiledModule plain = compile(source, {.object = true});
    const CompiledModule explained = compile(source, {.object = true, .explain = true});
    CHECK(StringRef(explained.assembly).contains("covers"));
    CHECK(without_comments(explained.assembly, sign) == without_comments(plain.assembly, sign));
    CHECK(explained.object == plain.object);
    check_assembly(ir, request, explained.assembly, run::make_simulator);
  };
  check("last-positive.ll", {}, '#');
  check("overflow.ll", target("amdgcn--", "gfx900"), ';');
  check("overflow.ll", target("r600--", "cypress"), ';');
}

TEST_CASE("the allocator's moves are named and counted") {
  std::string loads, stores;
  for (int i = 0; i < 20; ++i) {
    loads += "%v" + std::to_string(i) + " = load volatile i64, ptr %p\n";
    stores += "store volatile i64 %v" + std::to_string(i) + ", ptr %p\n";
  }
  const CompiledModule compiled =
      compile(read_text_for("define void @f(ptr %p) {\n" + loads + stores + "ret void\n}", {}),
              {.explain = true, .record = true});
  CHECK(compiled.records.at(0).spills >= 20 - 15);
  CHECK(StringRef(compiled.assembly).count("# spill") == compiled.records.at(0).spills);
  CHECK(StringRef(compiled.assembly).count("# reload") == compiled.records.at(0).reloads);
}

TEST_CASE("the selected rules alone give the same code") {
  const auto check = [](std::string_view ir, const TargetRequest& request) {
    const TargetedModule source = read_text_for(ir, request);
    const CompiledModule compiled = compile(source, {.record_rules = true});
    CompileOptions others;
    for (const RuleEntry& entry : list_rules(source.library))
      if (!selects(compiled.records.at(0), entry.declared.name))
        others.disabled_rules.emplace_back(entry.declared.name);
    CHECK(compiled.records.at(0).rules.size() < 30);
    CHECK(compile(source, others).assembly == compiled.assembly);
  };
  check(mixed, {});
  check(read_file(EGC_SOURCE_DIR "/examples/scale.ll"), target("amdgcn--", "gfx900"));
  check(read_file(EGC_SOURCE_DIR "/examples/overflow.ll"), target("r600--", "cypress"));
}

TEST_CASE("without saturation, no optional rule is selected") {
  const TargetedModule source =
      read_text_for("define i1 @f(i32 %x) {\n%r = srem i32 %x, 8\n%z = icmp eq i32 %r, 0\nret i1 %z\n}", {});
  const FunctionRecord with = compile(source, {.record = true, .record_rules = true}).records.at(0);
  const FunctionRecord without =
      compile(source, {.saturate = false, .record = true, .record_rules = true}).records.at(0);
  CHECK((selects(with, "srem_is") && !selects(without, "srem_is")));
  CHECK(with.code_cost < without.code_cost);
}

TEST_CASE("why-not names what stopped a rule") {
  RuleSource more{"more.egr", R"(
rule deep  xor (add i32 %a, (mul %b, 8)), %c  =>  xor %c, (add (mul %b, 8), %a)
rule narrow<W: 8|16>  xor iW %a, %b  =>  sub (or %a, %b), (and %a, %b)
rule masked  and i32 %x, 255  =>  lshr (shl %x, 24), 24
rule twice  xor i32 %x, (add %x, %y)  =>  xor (add %y, %x), %x
rule aligned  xor %x, (load i32 %m, i64 %p align 4 space flat)  =>  xor (load i32 %m, %p align 4 space flat), %x
rule newer  xor i32 %a, %b  =>  sub (or %a, %b), (and %a, %b)  when sse41
rule guarded  add i32 (shl %x, 3), %y  =>  xor (shl %x, 3), %y  if known_zero(%y) & -8 == -8
rule taken  mul i32 %x, 8  =>  shl (add %x, %x), 2
lower late  xor i32 %a, %b  =>  sub (or %a, %b), (and %a, %b)
rule slow  xor i32 %a, %b  =>  sub (or %a, %b), (and %a, %b)
rule second  xor i32 %a, %b  =>  sub (or %a, %b), (and %a, %b)
rule unfit  and i32 %x, #c  =>  SHL.constant %x, %x
)"};
  for (int i = 0; i < 2000; ++i) more.text += "rule idle  and i32 %a, #b  =>  and %a, #b\n";
  more.text += "rule starved  and i32 %a, #b  =>  sub (or %a, #b), (xor %a, #b)\n";
  const TargetedModule source = read_text_for(mixed, {});
  const Library library = extend_library(source.library, {&more, 1});
  const std::pair<const char*, const char*> cases[] = {{"deep", "it was mul<1,32> %y, 8, until mul_by_power_of_two"},
                                                       {"narrow", "W would be 32, but the rule has it only as 8|16"},
                                                       {"masked", "another constant than 77"},
                                                       {"twice", "are not known to be equal"},
                                                       {"aligned", "the alignment is 2, but the pattern wants 4"},
                                                       {"newer", "sse41 = 0"},
                                                       {"guarded", "known_zero(%y) = 0x0, where %y is %x"},
                                                       {"taken", "simplified the node first, to shl<1,32> %y, 3"},
                                                       {"late", "is not tried on a node that"},
                                                       {"slow", "lost on cost: with SUB in place of XOR"},
                                                       {"second", "slow (more.egr:11) had already added the same"},
                                                       {"unfit", "no form of its instruction takes these operands"},
                                                       {"starved", "the fuel for optional rules was spent"},
                                                       {"neutral_zero", "it was selected"}};
  const auto ask = [&](const Selection& selection) {
    for (const auto& [rule, reason] : cases) {
      WhyNot why_not(find_rules(library, rule), 1);
      why_not.examine(selection);
      REQUIRE(why_not.findings().size() == 1);
      INFO(why_not.findings()[0].text);
      CHECK(StringRef(why_not.findings()[0].text).contains(reason));
    }
  };
  unsigned functions = 0;
  compile(source, {.inspect = [&](const Selection& selection) { ++functions, ask(selection); }}, &library);
  CHECK(functions == 1);
}
