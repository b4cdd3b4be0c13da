#include "core/error.h"
#include "isel/pipeline.h"
#include "tests/x86/support.h"

#include <doctest/doctest.h>

namespace egc::test::x86 {

namespace {

const std::string product = "define <4 x i32> @f(<4 x i32> %a, <4 x i32> %b) #0 {\n"
                            "%r = mul <4 x i32> %a, %b\nret <4 x i32> %r }\n";

} // namespace

TEST_CASE("a function gets another cover when only a cost changes") {
  const std::string ir = "define i32 @f(i32 %a) { %r = mul i32 %a, 9\n ret i32 %r }";
  CHECK(selected(ir) == Mnemonics{"leal"});
  CHECK(selected(ir, "cost AT_SCALED latency 9, throughput 9, bytes 1") == Mnemonics{"imull"});
}

TEST_CASE("two chained target-independent rules bring an index's constant into the address") {
  // `shift_before_constant` turns (i + 3) << 2 into (i << 2) + 12, and only then can `add_constant_last` move the 12.
  const std::string ir = "define i32 @f(ptr %p, i64 %n) { %i = and i64 %n, 7\n %j = add i64 %i, 3\n"
                         "%q = getelementptr i32, ptr %p, i64 %j\n %r = load i32, ptr %q\n ret i32 %r }";
  CHECK(selected(ir) == Mnemonics{"andq", "movl"});
}

TEST_CASE("one instruction gives both a result and its flags") {
  CHECK(selected("define {i32, i1} @f(i32 %a, i32 %b) {\n"
                 "%r = call {i32, i1} @llvm.sadd.with.overflow(i32 %a, i32 %b)\nret {i32, i1} %r }") ==
        Mnemonics{"addl", "seto"});
  CHECK(selected("define i128 @f(i128 %a, i128 %b) { %r = sub i128 %a, %b\n ret i128 %r }") ==
        Mnemonics{"subq", "sbbq"});
  CHECK(selected("define i1 @f(i128 %a, i128 %b) { %r = icmp slt i128 %a, %b\n ret i1 %r }") ==
        Mnemonics{"cmpq", "sbbq", "setl"});
}

TEST_CASE("extensions come from the CPU, from features and from a function's attributes") {
  const Mnemonics with_sse41{"pmulld"};
  const std::string plain = product + "attributes #0 = { nounwind }";
  CHECK(selected(plain) != with_sse41);
  CHECK(selected(plain, "", cpu("core2")) != with_sse41);
  CHECK(selected(plain, "", cpu("penryn")) == with_sse41);
  CHECK(selected(plain, "", cpu("x86-64-v2")) == with_sse41);
  CHECK(selected(plain, "", cpu("skylake")) == with_sse41);
  CHECK(selected(plain, "", cpu("", {"+sse4.2"})) == with_sse41);
  CHECK(selected(plain, "", cpu("nehalem", {"-ssse3"})) != with_sse41);
  CHECK(selected(product + R"(attributes #0 = { "target-cpu"="penryn" })") == with_sse41);
  CHECK(selected(product + R"(attributes #0 = { "target-features"="+cx8,+sse4.1" })") == with_sse41);
}

TEST_CASE("what the target cannot honour is refused") {
  const auto refuses = [](std::string_view ir, const TargetRequest& request, const char* words) {
    CHECK_THROWS_WITH_AS(compile_with_egc(ir, request), doctest::Contains(words), Error);
  };
  const std::string empty = "define void @f() { ret void }";
  refuses(empty, cpu("pentium-x"), "unknown CPU 'pentium-x'");
  refuses(empty, cpu("pentium4"), "unknown CPU 'pentium4'");
  refuses(empty, cpu("", {"+sse5"}), "unknown feature '+sse5'");
  refuses(empty, cpu("", {"-sse2"}), "without SSE2");
  refuses(empty, target("x86_64-pc-windows-msvc"), "ELF");
  refuses("define void @f(<8 x i32> %a) { ret void }", cpu("haswell"), "AVX");
  refuses("define <32 x i1> @f() { ret <32 x i1> poison }", cpu("", {"+avx"}), "AVX");
  refuses("define i8 @f(ptr addrspace(256) %p) { %r = load i8, ptr addrspace(256) %p\n ret i8 %r }", cpu(""),
          "address space 256");
}

TEST_CASE("a poison lane is settled once, however its neighbours are joined") {
  check_compiled("define <4 x i16> @f(ptr %p) { %x = load i16, ptr %p\n"
                 "%a = insertelement <4 x i16> poison, i16 %x, i32 1\n %b = insertelement <4 x i16> %a, i16 %x, i32 2\n"
                 "%c = insertelement <4 x i16> %b, i16 %x, i32 3\n ret <4 x i16> %c }",
                 "x86-64");
}

TEST_CASE("a bit keeps its cover when its extensions simplify to each other") {
  check_compiled("define void @f(ptr %p, ptr %q) { %x = load i128, ptr %p\n %y = ashr i128 %x, 117\n"
                 "store i128 %y, ptr %p\n %c = icmp slt i128 %y, 0\n store i1 %c, ptr %q\n ret void }",
                 "x86-64");
}

TEST_CASE("a select is lowered though its condition and the opposite simplify to each other") {
  check_compiled("define <4 x half> @f(<4 x half> %a, <4 x half> %b) { %c = fcmp ult <4 x half> %a, %a\n"
                 "%r = select <4 x i1> %c, <4 x half> %b, <4 x half> zeroinitializer\n ret <4 x half> %r }",
                 "x86-64");
}

} // namespace egc::test::x86
