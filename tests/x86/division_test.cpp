// A division that ran where the IR's does not would end these tests with a signal.

#include "tests/x86/support.h"

#include <doctest/doctest.h>

#include <algorithm>

namespace egc::test::x86 {

namespace {

std::ptrdiff_t count_divisions(std::string_view ir) {
  check_compiled(ir, "x86-64");
  return std::ranges::count_if(mnemonics(compile_with_egc(ir, cpu("x86-64"))), [](const std::string& name) {
    return name.starts_with("div") || name.starts_with("idiv");
  });
}

} // namespace

TEST_CASE("division by a variable works at every width, with junk above the operands and in spare lanes") {
  Functions functions;
  for (const char* operation : {"udiv", "urem", "sdiv", "srem"})
    for (const Shape shape :
         {Shape{0, 7}, {0, 8}, {0, 16}, {0, 24}, {0, 32}, {0, 64}, {0, 100}, {0, 128}, {2, 8}, {3, 32}})
      functions.add(operation, shape.type(), fmt::format("{0} %a, {0} %b", shape.type()),
                    fmt::format("%r = {} {} %a, %b", operation, shape.type()));
  check_compiled(functions.ir(), "x86-64");
}

TEST_CASE("a division stays behind its guard") {
  SUBCASE("in a loop that may not reach it") {
    CHECK(count_divisions(R"(define i32 @f(i32 %a, i32 %b, i3 %n) {
      entry: br label %loop
      loop:  %i = phi i3 [0, %entry], [%j, %latch]
             %s = phi i32 [0, %entry], [%t, %latch]
             %safe = icmp sgt i32 %b, 0
             br i1 %safe, label %divide, label %latch
      divide: %q = sdiv i32 %a, %b
             br label %latch
      latch: %v = phi i32 [%q, %divide], [1, %loop]
             %t = add i32 %s, %v
             %j = add i3 %i, 1
             %again = icmp ult i3 %i, %n
             br i1 %again, label %loop, label %exit
      exit:  ret i32 %t })") == 1);
  }
  SUBCASE("in a loop that may not run") {
    CHECK(count_divisions(R"(define i32 @f(i32 %a, i2 %n) {
      entry: %b = zext i2 %n to i32
             br label %test
      test:  %i = phi i32 [0, %entry], [%j, %body]
             %s = phi i32 [0, %entry], [%t, %body]
             %again = icmp ult i32 %i, %b
             br i1 %again, label %body, label %exit
      body:  %q = udiv i32 %a, %b
             %t = add i32 %s, %q
             %j = add i32 %i, 1
             br label %test
      exit:  ret i32 %s })") == 1);
  }
  SUBCASE("where two arms have the same one") {
    CHECK(count_divisions(R"(define i64 @f(i64 %a, i64 %b) {
      entry: %large = icmp ugt i64 %b, 100
             br i1 %large, label %first, label %rest
      first: %p = udiv i64 %a, %b
             br label %exit
      rest:  %some = icmp ne i64 %b, 0
             br i1 %some, label %second, label %exit
      second: %q = udiv i64 %a, %b
             %next = add i64 %q, 1
             br label %exit
      exit:  %r = phi i64 [%p, %first], [%next, %second], [0, %rest]
             ret i64 %r })") == 2);
  }
}

TEST_CASE("a quotient and a remainder share one division, across a store") {
  CHECK(count_divisions(R"(define i32 @f(i32 %a, i32 %b, ptr %p) {
    %q = sdiv i32 %a, %b
    store i32 %q, ptr %p
    %r = srem i32 %a, %b
    ret i32 %r })") == 1);
}

TEST_CASE("known bits choose a shorter division, or none") {
  const std::string narrow = compile_with_egc(R"(define i64 @f(i32 %a, i32 %b) {
    %x = zext i32 %a to i64
    %y = zext i32 %b to i64
    %r = sdiv i64 %x, %y
    ret i64 %r })",
                                              cpu("x86-64"));
  CHECK(narrow.find("\tdivl") != std::string::npos);
  CHECK(count_divisions(R"(define i32 @f(i32 %a, i32 %n) {
    %b = shl i32 1, %n
    %r = udiv i32 %a, %b
    ret i32 %r })") == 0);
}

} // namespace egc::test::x86
