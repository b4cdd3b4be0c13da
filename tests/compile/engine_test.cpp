#include "core/error.h"
#include "isel/pipeline.h"
#include "rules/compile.h"
#include "tests/support/compile.h"
#include "tests/support/text.h"
#include "verify/validate/rewrites.h"

#include <doctest/doctest.h>
#include <llvm/ADT/StringRef.h>

using namespace egc;
using test::occurrences;

namespace {

const TargetRequest x86 = test::target("x86_64-unknown-linux"), gcn = test::target("amdgcn--", "gfx900");

/// Compiles with one more rule file, validating the rewrites if asked to.
CompiledModule compile_with_rules(std::string_view ir, const std::string& rules, bool validates = false) {
  const TargetedModule source = read_text_for(ir, x86);
  const Library library = extend_library(source.library, {{{"more.egr", rules}}});
  CompileOptions options{source.options};
  if (validates) options.check_rewrites = validate::RewriteValidator(library);
  return compile_module(source.module, source.backend, library, options);
}

constexpr std::string_view times_seven = "define i32 @f(i32 %x) {\n  %y = mul i32 %x, 77\n  ret i32 %y\n}\n";

} // namespace

TEST_CASE("rewrites are validated at the constants with which they fire") {
  const std::string by_shift = "rule doubtful  mul i32 %x, #c  =>  add (shl %x, 6), (mul %x, 13)  if #c == ";
  CHECK(compile_with_rules(times_seven, by_shift + "77", true).errors.empty());
  // Wrong for 78, but it never fires there.
  CHECK(compile_with_rules(times_seven, by_shift + "77 || #c == 78", true).errors.empty());

  const CompiledModule wrong = compile_with_rules(times_seven, "rule doubtful  mul i32 %x, 77  =>  shl %x, 6", true);
  REQUIRE(wrong.errors.size() == 1);
  CHECK(occurrences(wrong.errors[0], "'doubtful' (more.egr:1:") == 1);
  CHECK(occurrences(wrong.errors[0], "the two sides differ") == 1);
  CHECK(occurrences(wrong.assembly, "f:") == 0);
}

TEST_CASE("an optional rule that grows without end stops with its fuel") {
  const CompiledModule compiled =
      compile_with_rules(times_seven, "rule grow  mul i32 %x, #c  =>  sub (mul %x, #c + 2), (add %x, %x)");
  CHECK(compiled.errors.empty());
  CHECK(occurrences(compiled.assembly, "imull") == 1);
}

TEST_CASE("simplifications that never end are named") {
  const CompiledModule compiled =
      compile_with_rules(times_seven, "simplify endless  mul i32 %x, #c  =>  mul %x, #c + 2  if #c & 1 == 1");
  REQUIRE(compiled.errors.size() == 1);
  CHECK(occurrences(compiled.errors[0], "'endless' (more.egr:1:") == 1);
}

TEST_CASE("an operation that nothing covers is reported at its instruction") {
  // The choice of a NaN cannot be taken back.
  const CompiledModule compiled =
      compile_with_rules("define float @f(float %x) {\n  %a = fadd float %x, 1.0\n  %b = fdiv float %a, %x\n"
                         "  %c = fmul float %b, 5.0\n  ret float %c\n}\n",
                         "op mystery(i32 %x) -> i32 = undef\nsimplify hide  fdiv i32 %x, %y  ~>  mystery %x");
  REQUIRE(compiled.errors.size() == 1);
  CHECK(occurrences(compiled.errors[0], "%b = fdiv float") == 1);
  CHECK(occurrences(compiled.errors[0], "covers mystery") == 1);
}

TEST_CASE("a simplification that leaves no cover is taken back") {
  const std::string hide = "op hidden(i32 %x) -> i32 = undef\nsimplify hide  mul i32 %x, 77  =>  hidden %x\n";
  for (const std::string circle : {"", "lower show  hidden %x  =>  add (mul %x, 77), 0"}) {
    const CompiledModule compiled = compile_with_rules(times_seven, hide + circle);
    CHECK(compiled.errors.empty());
    CHECK(occurrences(compiled.assembly, "imull") == 1);
  }
}

TEST_CASE("a circle below a long chain is broken before the chain is lowered") {
  std::string body =
      "%w = load i24, ptr %p, align 4\n%u = shl i24 %w, 20\n%t = ashr i24 %u, 20\n%h0 = sext i24 %t to i64\n";
  for (unsigned i = 0; i < 24; ++i)
    body += fmt::format(
        "%s{0} = lshr i64 %h{0}, 8\n%l{0} = and i64 %h{0}, 255\n%q{0} = getelementptr i64, ptr %p, i64 %l{0}\n"
        "%v{0} = load i64, ptr %q{0}\n%h{1} = xor i64 %s{0}, %v{0}\n",
        i, i + 1);
  const std::string assembly = test::compile_with_egc("define i64 @f(ptr %p) {\n" + body + "ret i64 %h24\n}", {});
  CHECK(occurrences(assembly, "xor") >= 24);
}

TEST_CASE("shifts that give a value back do not make it a shift of itself") {
  for (const char* body : {"%a = and i32 %x, -8\n%b = lshr i32 %a, 3\n%c = shl i32 %b, 3\n%r = shl i32 %c, 2",
                           "%a = mul i32 %x, 24\n%b = lshr i32 %a, 3\n%c = shl i32 %b, 3\n%r = lshr i32 %c, 2",
                           "%a = urem i32 %x, 99\n%b = shl i32 %a, 3\n%c = lshr i32 %b, 3\n%r = lshr i32 %c, 2"}) {
    const TargetedModule source = read_text_for(fmt::format("define i32 @f(i32 %x) {{\n{}\nret i32 %r\n}}", body), {});
    std::size_t firings = 0;
    const auto count_firings = [&](std::span<const Rewrite> rewrites) { firings = rewrites.size(); };
    compile_module(source.module, source.backend, source.library,
                   {.target = source.options, .check_rewrites = count_firings});
    CHECK_MESSAGE(firings < 150, body);
  }
}

TEST_CASE("a cycle of optional rules cannot spend what a long function has saved") {
  const auto nodes = [](unsigned stores, std::string_view rule) {
    std::string body;
    for (unsigned i = 0; i < stores; ++i) body += "store volatile i32 %x, ptr %p\n";
    const TargetedModule source =
        read_text_for("define i32 @f(i32 %x, ptr %p) {\n" + body + "%r = mul i32 %x, 700003\nret i32 %r\n}", {});
    const RuleSource more{"more.egr", std::string(rule)};
    const Library library = extend_library(source.library, {&more, 1});
    return compile_module(source.module, source.backend, library, {.target = source.options, .record = true})
        .records.at(0)
        .nodes;
  };
  const auto added = [&](unsigned stores) {
    return nodes(stores, "rule endless  mul i32 %x, #c  =>  sub (mul %x, #c + 1), %x") - nodes(stores, "");
  };
  CHECK(added(1000) == added(200));
}

TEST_CASE("volatile loads are neither dropped, shared, narrowed nor widened") {
  const std::string assembly = test::compile_with_egc(R"(
    define amdgpu_kernel void @f(ptr addrspace(1) %out, ptr addrspace(1) %in) {
      %unused = load volatile i32, ptr addrspace(1) %in
      %word = load volatile i32, ptr addrspace(1) %in
      %byte = load volatile i8, ptr addrspace(1) %in, align 4
      %low = trunc i32 %word to i8
      %signed = sext i8 %byte to i32
      %unsigned = zext i8 %byte to i32
      store i8 %low, ptr addrspace(1) %out
      store volatile i32 %signed, ptr addrspace(1) %out
      store volatile i32 %unsigned, ptr addrspace(1) %out
      ret void
    })",
                                                      gcn);
  CHECK(occurrences(assembly, "global_load_dword ") == 2);
  CHECK(occurrences(assembly, "global_load_") == 3);
  CHECK(occurrences(assembly, "global_store_dword ") == 2);
}

TEST_CASE("only the load of an i1 takes its padding to be zero") {
  const std::string_view ir = R"(
    define i32 @f(ptr %p, i1 %is_flag) {
      %flag = load i1, ptr %p
      %byte = load i8, ptr %p
      %high = lshr i8 %byte, 1
      %a = zext i1 %flag to i32
      %b = zext i8 %high to i32
      %r = select i1 %is_flag, i32 %a, i32 %b
      ret i32 %r
    })";
  CHECK(occurrences(test::compile_with_egc(ir, x86), "shr") == 1);
}

TEST_CASE("a long chain needs no deep recursion") {
  std::string ir = "define i32 @f(i32 %v0, i32 %k) {\n";
  constexpr int length = 50'000;
  for (int i = 0; i < length; ++i)
    ir += fmt::format("  %v{} = {} i32 %v{}, %{}\n", i + 1, i % 2 == 0 ? "mul" : "xor", i, i % 2 == 0 ? "k" : "v0");
  ir += fmt::format("  ret i32 %v{}\n}}\n", length);
  CHECK(occurrences(test::compile_with_egc(ir, x86), "imull") == length / 2);
}

TEST_CASE("a vector with open bits can be read both whole and by words") {
  const std::string_view ir = R"(
    define i8 @f(<4 x i32> %x, <4 x i32> %n) {
      %amounts = and <4 x i32> %n, splat (i32 31)
      %once = shl <4 x i32> %x, %amounts
      %more = and <4 x i32> %once, splat (i32 31)
      %twice = shl <4 x i32> %once, %more
      %pairs = trunc <4 x i32> %twice to <4 x i2>
      %packed = bitcast <4 x i2> %pairs to i8
      ret i8 %packed
    })";
  test::check_assembly(ir, x86, test::compile_with_egc(ir, x86), run::make_x86_simulator);
}

TEST_CASE("lowering rules that feed each other without end are named") {
  const CompiledModule compiled =
      compile_with_rules("define i32 @f(i32 %x, i32 %y) {\n  %q = xor i32 %x, %y\n  ret i32 %q\n}\n",
                         "op differ(i32 %x, i32 %y) -> i32 = undef\n"
                         "simplify start  xor i32 %x, %y  =>  differ %x, %y\n"
                         "lower endless  differ %x, %y  ~>  differ (freeze %x), %y");
  REQUIRE(compiled.errors.size() == 1);
  CHECK(occurrences(compiled.errors[0], "the rules do not end; the last was 'endless'") == 1);
}

TEST_CASE("an added rule may lower far more often than it may in a row") {
  const CompiledModule compiled =
      compile_with_rules("define i32 @f(i32 %x, i32 %y) {\n  %q = xor i32 %x, %y\n  ret i32 %q\n}\n",
                         "op tree<FROM: 0..4096, COUNT: 1..4096>(i32 %x) -> i32 = undef\n"
                         "simplify start  xor i32 %x, %y  =>  tree<0, 4096> %x\n"
                         "lower leaf<FROM: 0..4096>  tree<FROM, 1> %x  ~>  mul %x, 1001 + FROM\n"
                         "lower fork<FROM: 0..4096, COUNT: 2..4096>  tree<FROM, COUNT> %x\n"
                         "  ~>  or (tree<FROM, COUNT / 2> %x), (tree<FROM + COUNT / 2, COUNT / 2> %x)");
  CHECK(compiled.errors.empty());
  CHECK(occurrences(compiled.assembly, "orl") == 4095);
}

TEST_CASE("an added rule that only the fuel stops is named, and no other") {
  const std::string ir = "define i32 @f(i32 %x) {\n  %y = mul i32 %x, 700003\n  ret i32 %y\n}\n";
  const std::string once = "rule once  mul i32 %x, 700003  =>  add (mul %x, 700002), %x\n";
  CHECK(compile_with_rules(ir, once).warnings.empty());
  const CompiledModule compiled =
      compile_with_rules(ir, once + "rule endless  mul i32 %x, #c  =>  sub (mul %x, #c + 1), %x");
  CHECK(compiled.errors.empty());
  REQUIRE(compiled.warnings.size() == 1);
  CHECK(occurrences(compiled.warnings[0], "endless (more.egr:2)") == 1);
}

TEST_CASE("lowering further for want of a cover leaves other accesses whole") {
  for (const std::string kind : {"", "volatile"}) {
    const std::string assembly = test::compile_with_egc(
        "define i32 @f(<12 x i32> %v, <12 x i1> %mask, ptr %out, ptr %in) {\n"
        "  %last = call i32 @llvm.experimental.vector.extract.last.active(<12 x i32> %v, <12 x i1> %mask, i32 7)\n"
        "  store i32 %last, ptr %out\n  %word = load " +
            kind + " i32, ptr %in\n  ret i32 %word\n}\n",
        x86);
    CHECK(occurrences(assembly, "movzwl\t(") == 0);
  }
}
