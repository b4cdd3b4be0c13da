#include "tests/x86/support.h"

#include <doctest/doctest.h>

namespace egc::test::x86 {

namespace {

/// Reads `count` bytes from %p into %r, the first of them lowest or highest.
std::string gathered(unsigned count, bool big_endian) {
  std::string body = "%w0 = add i64 0, 0\n";
  for (unsigned i = 0; i < count; ++i)
    body += fmt::format("%q{0} = getelementptr i8, ptr %p, i64 {0}\n %b{0} = load i8, ptr %q{0}\n"
                        "%z{0} = zext i8 %b{0} to i64\n %s{0} = shl i64 %z{0}, {2}\n",
                        i, i + 1, 8 * (big_endian ? count - 1 - i : i)) +
            (i == 0 ? "" : fmt::format("%w{} = or i64 %{}{}, %s{}\n", i, i == 1 ? 's' : 'w', i - 1, i));
  return fmt::format("define i64 @f(ptr %p) {{\n{}ret i64 %w{} }}", body, count - 1);
}

/// Writes the bytes of %v to %p.
std::string scattered(bool big_endian) {
  std::string body;
  for (unsigned i = 0; i < 4; ++i)
    body += fmt::format("%s{0} = lshr i32 %v, {1}\n %b{0} = trunc i32 %s{0} to i8\n"
                        "%q{0} = getelementptr i8, ptr %p, i64 {0}\n store i8 %b{0}, ptr %q{0}\n",
                        i, 8 * (big_endian ? 3 - i : i));
  return fmt::format("define void @f(ptr %p, i32 %v) {{\n{}ret void }}", body);
}

} // namespace

TEST_CASE("bytes that make up a word are loaded and stored at once") {
  CHECK(selected(gathered(8, false)) == Mnemonics{});
  CHECK(selected(gathered(4, false)) == Mnemonics{"movl"});
  CHECK(selected(gathered(8, true)) == Mnemonics{"bswapq"});
  CHECK(selected(scattered(false)) == Mnemonics{"movl"});
  CHECK(selected(scattered(true)) == Mnemonics{"bswapl", "movl"});
  for (const unsigned count : {2, 3, 5, 6, 7})
    for (const bool big_endian : {false, true}) check_compiled(gathered(count, big_endian), "x86-64");
}

TEST_CASE("neighbouring accesses of unrelated values stay apart") {
  CHECK(selected("define void @f(ptr %p, i8 %a, i8 %b) { %q = getelementptr i8, ptr %p, i64 1\n"
                 "store i8 %a, ptr %p\n store i8 %b, ptr %q\n ret void }") == Mnemonics{"movb", "movb"});
}

TEST_CASE("an update of one field writes only that field") {
  CHECK(selected("define void @f(ptr %p) { %a = load i64, ptr %p\n %b = or i64 %a, u0x300000000000\n"
                 "store i64 %b, ptr %p\n ret void }") == Mnemonics{"orb"});
  CHECK(selected("define void @f(ptr %p, i16 %v) { %a = load i64, ptr %p\n %b = and i64 %a, u0xffffffff0000ffff\n"
                 "%z = zext i16 %v to i64\n %s = shl i64 %z, 16\n %c = or i64 %b, %s\n"
                 "store i64 %c, ptr %p\n ret void }") == Mnemonics{"movw"});
}

TEST_CASE("a load is folded only if it is aligned and no store comes between") {
  const auto sum = [](std::string_view alignment, std::string_view between) {
    return selected(fmt::format("define <4 x i32> @f(ptr %p, ptr %q, <4 x i32> %a) {{\n"
                                "%b = load <4 x i32>, ptr %p, align {}\n {}\n"
                                "%r = add <4 x i32> %c, %b\n ret <4 x i32> %r }}",
                                alignment, between));
  };
  const std::string_view nothing = "%c = bitcast <4 x i32> %a to <4 x i32>";
  CHECK(sum("16", nothing) == Mnemonics{"paddd"});
  CHECK(sum("8", nothing) == Mnemonics{"movups", "paddd"});
  CHECK(sum("16", "store volatile i32 1, ptr %p\n %c = load volatile <4 x i32>, ptr %q, align 16").size() >= 3);
}

TEST_CASE("the cover and its order avoid the copies that two-address instructions need") {
  const auto all = [](std::string_view ir) { return mnemonics(compile_with_egc(ir, cpu("x86-64"))); };
  CHECK(all("define i64 @f(i64 %a) { %r = shl i64 %a, 2\n ret i64 %r }") == Mnemonics{"leaq", "retq"});
  CHECK(all("define <4 x i32> @f(<4 x i32> %a, <4 x i32> %b) { %s = add <4 x i32> %a, %b\n"
            "%t = sub <4 x i32> %b, %a\n %r = xor <4 x i32> %s, %t\n ret <4 x i32> %r }")
            .size() == 5);
}

} // namespace egc::test::x86
