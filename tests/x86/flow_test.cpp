#include "tests/x86/support.h"

#include <doctest/doctest.h>

namespace egc::test::x86 {

namespace {

constexpr std::string_view branching = R"(
  define i32 @swap_in_a_loop(i32 %a, i32 %b, i8 %n) {
  entry:
    br label %loop
  loop:
    %x = phi i32 [%a, %entry], [%y, %loop]
    %y = phi i32 [%b, %entry], [%sum, %loop]
    %i = phi i8 [%n, %entry], [%next, %loop]
    %sum = add i32 %x, %y
    %next = add i8 %i, -32
    %done = icmp ult i8 %next, 32
    br i1 %done, label %exit, label %loop
  exit:
    ret i32 %x
  }
  define <4 x i32> @masks(<4 x i32> %a, <4 x i32> %b, i1 %c, ptr %p) {
  entry:
    br i1 %c, label %less, label %equal
  less:
    store volatile i8 1, ptr %p
    %lt = icmp slt <4 x i32> %a, %b
    br label %join
  equal:
    store volatile i8 2, ptr %p
    %eq = icmp eq <4 x i32> %a, %b
    br label %join
  join:
    %m = phi <4 x i1> [%lt, %less], [%eq, %equal]
    %r = select <4 x i1> %m, <4 x i32> %a, <4 x i32> zeroinitializer
    ret <4 x i32> %r
  }
  define i32 @two_entries(i1 %c, i8 %n, ptr %p) {
  entry:
    br i1 %c, label %a, label %b
  a:
    %x = phi i8 [%n, %entry], [%less, %b]
    store volatile i8 %x, ptr %p
    br label %b
  b:
    %y = phi i8 [%n, %entry], [%x, %a]
    %less = add i8 %y, -64
    %again = icmp uge i8 %less, 64
    br i1 %again, label %a, label %exit
  exit:
    %r = zext i8 %y to i32
    ret i32 %r
  })";

constexpr std::string_view switching = R"(
  define i64 @cases(i8 %key, i64 %a, ptr %p) {
  entry:
    %k = and i8 %key, 15
    switch i8 %k, label %other [i8 0, label %low  i8 1, label %low  i8 3, label %mid  i8 6, label %high
                                i8 8, label %mid  i8 11, label %low  i8 15, label %high]
  low:
    store volatile i8 1, ptr %p
    ret i64 %a
  mid:
    store volatile i8 2, ptr %p
    br label %high
  high:
    %v = phi i64 [7, %entry], [7, %entry], [%a, %mid]
    ret i64 %v
  other:
    ret i64 -1
  })";

} // namespace

TEST_CASE("branches, loops and switches run on this processor") {
  for (const char* name : {"x86-64", "penryn"}) check_compiled(std::string(branching) += switching, name);
}

TEST_CASE("the simulator follows the jumps of both compilers") {
  const TargetRequest request = cpu("x86-64");
  check_assembly(branching, request, compile_with_egc(branching, request), run::make_x86_simulator);
  check_assembly(branching, request, compile_with_llc(branching, request), run::make_x86_simulator);
}

TEST_CASE("a branch that saturation decides is dropped") {
  const std::string code = compile_with_egc(R"(
    define void @f(i32 %a, ptr %p) {
      %even = shl i32 %a, 1
      %odd = trunc i32 %even to i1
      br i1 %odd, label %never, label %end
    never:
      store i32 0, ptr %p
      br label %end
    end:
      ret void
    })",
                                            cpu("x86-64"));
  CHECK(mnemonics(code) == std::vector<std::string>{"retq"});
}

TEST_CASE("a counter that only ends its loop needs no comparison") {
  const Mnemonics code = selected(R"(
    define i32 @f(i32 %x, i8 %n) {
    entry:
      br label %loop
    loop:
      %i = phi i8 [5, %entry], [%next, %loop]
      %y = phi i32 [%x, %entry], [%z, %loop]
      %z = mul i32 %y, %y
      %next = add i8 %i, 3
      %again = icmp ne i8 %next, %n
      br i1 %again, label %loop, label %end
    end:
      ret i32 %z
    })");
  CHECK(std::ranges::none_of(code, [](const std::string& name) { return name.starts_with("cmp"); }));
}

TEST_CASE("a branch is decided though its condition becomes constant only once a phi is gone") {
  const Mnemonics code = selected(R"(
    define void @f(i1 %c, ptr %p) {
    entry:
      br i1 %c, label %arm, label %join
    arm:
      %zero = xor i1 0, 0
      store i32 1, ptr %p
      br label %join
    join:
      %never = phi i1 [%zero, %arm], [0, %entry]
      br i1 %never, label %dead, label %end
    dead:
      store i16 2, ptr %p
      br label %end
    end:
      ret void
    })");
  CHECK(std::ranges::count(code, "movw") == 0);
}

} // namespace egc::test::x86
