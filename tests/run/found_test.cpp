// Programs like those on which random ones have found faults in the compiler.

#include "tests/support/compile.h"
#include "verify/fuzz/fuzz.h"
#include "verify/fuzz/stress_module.h"

#include <doctest/doctest.h>

using namespace egc;

TEST_CASE("values whose simplifications lead in a circle are covered") {
  const char* kernels[] = {
      R"((ptr addrspace(1) %p) { %v = load <2 x i49>, ptr addrspace(1) %p, align 16
         %r = extractelement <2 x i49> %v, i32 1
         store i49 %r, ptr addrspace(1) %p, align 8)",
      R"((ptr addrspace(1) %p, <2 x i16> %x, <2 x i16> %y) { %n = and <2 x i16> %y, splat (i16 15)
         %r = shl <2 x i16> %x, %n
         store <2 x i16> %r, ptr addrspace(1) %p)",
      R"((ptr addrspace(1) %p, i1 %c) { %wide = zext i1 %c to i32
         %a = icmp eq i32 %wide, 0
         store volatile i1 %a, ptr addrspace(1) %p
         %b = icmp ne i1 %c, true
         store volatile i1 %b, ptr addrspace(1) %p)",
      R"((ptr addrspace(1) %p, i65 %x) { entry: br label %loop
         loop: %i = phi i32 [0, %entry], [%next, %loop]
         %v = phi i65 [%x, %entry], [%w, %loop]
         %odd = trunc i32 %i to i1
         %w = select i1 %odd, i65 0, i65 %v
         store volatile i65 %w, ptr addrspace(1) %p
         %next = add i32 %i, 1
         %more = icmp ult i32 %next, 3
         br i1 %more, label %loop, label %end
         end:)"};
  for (const char* kernel : kernels)
    for (const char* cpu : {"tahiti", "gfx900"})
      CHECK(fuzz::try_program(std::string("define amdgpu_kernel void @f") + kernel + " ret void }", {"amdgcn--", cpu},
                              4) == "");
}

TEST_CASE("values that fill only part of a vector register are taken apart") {
  const char* functions[] = {R"(define void @f(ptr %p, ptr %q, i1 %c) { entry: br i1 %c, label %load, label %end
         load: %v = load <3 x float>, ptr %p, align 16
         br label %end
         end: %r = phi <3 x float> [%v, %load], [splat (float 3.0), %entry]
         store <3 x float> %r, ptr %q, align 16
         ret void })",
                             R"(define i64 @f(ptr %p) { %v = load i88, ptr %p, align 16
         %frozen = freeze i88 %v
         %high = lshr i88 %frozen, 64
         %r = trunc i88 %high to i64
         ret i64 %r })"};
  for (const char* ir : functions) CHECK(fuzz::try_program(ir, {"x86_64-unknown-linux", "x86-64"}, 8) == "");
}

TEST_CASE("an open vector is used both whole and lane by lane") {
  const char* ir = R"(define <4 x i32> @f(<4 x half> %x) {
    %open = fptosi <4 x half> %x to <4 x i32>
    %amount = and <4 x i32> %open, splat (i32 31)
    %shifted = shl <4 x i32> %open, %amount
    %sum = add <4 x i32> %open, %shifted
    ret <4 x i32> %sum })";
  for (const char* cpu : {"x86-64", "penryn"}) CHECK(fuzz::try_program(ir, {"x86_64-unknown-linux", cpu}, 20).empty());
}

TEST_CASE("a branch on an undefined bit compiles") {
  for (const std::string condition : {"load i1, ptr %slot", "extractelement <1 x i1> poison, i32 %index"}) {
    const std::string ir = R"(define void @f(i32 %index, ptr %p) {
        %slot = alloca i1
        br label %loop
      loop:
        store volatile i8 0, ptr %p
        %again = )" + condition +
                           R"(
        br i1 %again, label %loop, label %end
      end:
        ret void
      })";
    CHECK_NOTHROW(test::compile_with_egc(ir, test::target("x86_64-unknown-linux")));
  }
}

TEST_CASE("a lane of a loaded vector is taken at an index that is loaded after a store") {
  const char* ir = R"(define i32 @f(ptr %p, ptr %q) {
      %vector = load <8 x i32>, ptr %p, align 16
      store i64 0, ptr %q
      %index = load i32, ptr %p
      %in_range = and i32 %index, 7
      %lane = extractelement <8 x i32> %vector, i32 %in_range
      %moved = insertelement <8 x i32> zeroinitializer, i32 %lane, i32 7
      store <8 x i32> %moved, ptr %q
      ret i32 %lane
    })";
  CHECK(fuzz::try_program(ir, fuzz::cpu_named("x86-64"), 8) == "");
}

TEST_CASE("a comparison with a constant just below 65536 assembles") {
  const char* ir = R"(define amdgpu_kernel void @f(ptr addrspace(1) %p, i32 %x, i32 %y) {
      %is_low = icmp ult i32 %x, 65535
      %choice = select i1 %is_low, i32 %x, i32 %y
      store i32 %choice, ptr addrspace(1) %p
      ret void
    })";
  CHECK(fuzz::try_program(ir, fuzz::cpu_named("gfx900"), 8) == "");
}

TEST_CASE("a choice or a float operation on sign-extended bytes assembles") {
  const char* ir = R"(define amdgpu_kernel void @k(ptr addrspace(3) %p) {
      %word = load volatile i32, ptr addrspace(3) %p
      %other = load volatile i32, ptr addrspace(3) %p
      %byte = ashr i32 %word, 24
      %is_low = icmp ult i32 %other, 9
      %choice = select i1 %is_low, i32 %byte, i32 %other
      store volatile i32 %choice, ptr addrspace(3) %p
      %half = ashr i32 %other, 16
      %float = bitcast i32 %half to float
      %rounded = call float @llvm.floor(float %float)
      store volatile float %rounded, ptr addrspace(3) %p
      ret void
    })";
  for (const char* cpu : {"tonga", "gfx900"}) CHECK(fuzz::try_program(ir, fuzz::cpu_named(cpu), 4) == "");
}

TEST_CASE("the remainder of a choice of constants needs no loop, whatever becomes of the choice") {
  const char* ir = R"(define amdgpu_kernel void @k(ptr addrspace(1) %p, i1 %c) {
      %divisor = select i1 %c, float 0xC32A68AE40000000, float 0xBA72FC96C0000000
      %rest = frem float 0x4245E829C0000000, %divisor
      store float %rest, ptr addrspace(1) %p
      %opposite = frem float %divisor, 3.0
      store volatile float %opposite, ptr addrspace(1) %p
      ret void
    })";
  const TargetOptions& cpu = fuzz::cpu_named("cypress");
  CHECK(fuzz::try_program(ir, cpu, 4) == "");
  CHECK(test::compile_with_egc(ir, {"", cpu}).find("LOOP") == std::string::npos);
  const std::string found = fuzz::adapt_stress_module(fuzz::generate_stress_module(154), fuzz::vocabulary_for(cpu),
                                                      fuzz::StressForm::Defined);
  CHECK(fuzz::try_module(found, cpu, {}).kind != fuzz::Outcome::Failed);
}
