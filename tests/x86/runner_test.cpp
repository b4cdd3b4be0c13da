#include "rules/resolve.h"
#include "tests/support/text.h"
#include "tests/x86/support.h"
#include "verify/x86/native/runner.h"

#include <doctest/doctest.h>

namespace egc::test::x86 {

namespace {

/// What the harness says of hand-written code for the one function of `ir`, which is called f.
std::string failure_of(std::string_view ir, const std::string& code) {
  const TargetedModule source = read_text_for(ir, cpu("x86-64"));
  const Library& library = source.library;
  run::NativeRunner runner("f:\n" + code + "\nretq\n");
  return run::check_function(source.module.translate(0, operation_resolver(library)), library, runner).failure;
}

bool assembles_for(std::string_view assembly, const std::string& cpu_name) {
  try {
    const run::SharedObject object(assembly, "", {cpu_name});
    return true;
  } catch (const Error&) {
    return false;
  }
}

} // namespace

TEST_CASE("the native runner passes right code and catches each kind of wrong code") {
  const std::string widen = "define i64 @f(i32 %a) { %r = zext i32 %a to i64\n ret i64 %r }";
  CHECK(failure_of(widen, "movl %edi, %eax") == "");
  CHECK(failure_of(widen, "movq %rdi, %rax") != "");
  CHECK(has(failure_of(widen, "movl %edi, %eax; movl %edi, %ebx"), "%rbx"));
  CHECK(has(failure_of(widen, "movl %edi, %eax; retq $8"), "stack pointer"));
  CHECK(has(failure_of(widen, "ud2"), "crashed"));
  CHECK(has(failure_of(widen, "1: jmp 1b"), "does not end"));

  const std::string remainder = "define float @f(float %a, float %b) { %r = frem float %a, %b\n ret float %r }";
  CHECK(failure_of(remainder, "jmp fmodf@PLT") == "");
  const std::string extend = "define float @f(half %a) { %r = fpext half %a to float\n ret float %r }";
  CHECK(failure_of(extend, "jmp __extendhfsf2@PLT") == "");

  const std::string mask = "define <4 x i32> @f(<4 x i1> %a) { %r = zext <4 x i1> %a to <4 x i32>\n ret <4 x i32> %r }";
  CHECK(failure_of(mask, "pslld $31, %xmm0; psrld $31, %xmm0") == "");
  CHECK(failure_of(mask, "") != "");

  const std::string narrow = "define zeroext i5 @f(i32 %a) { %r = trunc i32 %a to i5\n ret i5 %r }";
  CHECK(failure_of(narrow, "movl %edi, %eax; andl $31, %eax") == "");
  CHECK(has(failure_of(narrow, "movl %edi, %eax"), "not extended"));

  const std::string store =
      "define void @f(ptr %p, i32 %a) { %t = trunc i32 %a to i16\n store i16 %t, ptr %p\n ret void }";
  CHECK(failure_of(store, "movw %si, (%rdi)") == "");
  CHECK(failure_of(store, "movl %esi, (%rdi)") != "");
}

TEST_CASE("the assembler refuses instructions beyond a CPU") {
  CHECK(!assembles_for("pshufb %xmm0, %xmm1\n", "x86-64"));
  CHECK(assembles_for("pshufb %xmm0, %xmm1\n", "core2"));
  CHECK(!assembles_for("pmulld %xmm0, %xmm1\n", "core2"));
  CHECK(!assembles_for("popcntl %eax, %eax\n", "penryn"));
}

} // namespace egc::test::x86
