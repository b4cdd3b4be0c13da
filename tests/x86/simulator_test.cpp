#include "tests/x86/support.h"
#include "verify/validate/validator.h"

#include <doctest/doctest.h>

namespace egc::test::x86 {

namespace {

using validate::Status;

constexpr std::string_view identity = "define i64 @f(i64 %a) { ret i64 %a }";
constexpr std::string_view vector_identity = "define <4 x i32> @f(<4 x i32> %a) { ret <4 x i32> %a }";

validate::Verdict verdict_on(std::string_view ir, const std::string& body, const std::string& cpu_name = "x86-64") {
  return validate::validate_module(read_text_for(ir, cpu(cpu_name)), "f:\n" + body + "\n", {.jobs = 1})[0];
}

void check_proved(std::string_view ir, const std::string& body, const std::string& cpu_name = "x86-64") {
  const validate::Verdict verdict = verdict_on(ir, body, cpu_name);
  CHECK_MESSAGE(verdict.status == Status::Proved, body, "\n", verdict.detail);
}

void check_fails(Status status, std::string_view ir, const std::string& body, std::string_view cause) {
  const validate::Verdict verdict = verdict_on(ir, body);
  CHECK_MESSAGE(verdict.status == status, body, "\n", verdict.detail);
  CHECK_MESSAGE(verdict.detail.find(cause) != std::string::npos, body, "\n", verdict.detail);
}

void check_refuted(std::string_view ir, const std::string& body, std::string_view cause) {
  check_fails(Status::Refuted, ir, body, cause);
}

} // namespace

TEST_CASE("callee-saved registers and the stack pointer must be restored") {
  check_proved(identity, "pushq %rbx\nmovq %rdi, %rbx\nmovq %rbx, %rax\npopq %rbx\nretq");
  for (const std::string reg : {"%rbx", "%rbp", "%r12", "%r13", "%r14", "%r15"})
    check_refuted(identity, "movq %rdi, %rax\nmovq %rdi, " + reg + "\nretq", reg + " is not restored");
  check_refuted(identity, "movq %rdi, %rax\npushq %rax\nretq", "%rsp is not restored");
  check_refuted(identity, "movq %rdi, %rax", "does not return");
}

TEST_CASE("aligned accesses to the stack must be aligned") {
  check_proved(vector_identity, "movaps %xmm0, -24(%rsp)\nmovdqa -24(%rsp), %xmm0\nretq");
  check_proved(vector_identity, "movups %xmm0, -16(%rsp)\nretq");
  check_refuted(vector_identity, "movaps %xmm0, -16(%rsp)\nretq", "not aligned to 16");
  check_refuted(vector_identity, "paddd -16(%rsp), %xmm1\nretq", "not aligned to 16");
}

TEST_CASE("nothing may be kept below the red zone") {
  check_proved(identity, "movq %rdi, -128(%rsp)\nmovq -128(%rsp), %rax\nretq");
  check_refuted(identity, "movq %rdi, -136(%rsp)\nmovq -136(%rsp), %rax\nretq", "below the red zone");
  check_refuted("define i64 @f(i64 %a) noredzone { ret i64 %a }", "movq %rdi, -8(%rsp)\nmovq %rdi, %rax\nretq",
                "below the stack pointer");
  check_refuted(identity,
                "pushq %rax\nmovq %rdi, -128(%rsp)\npopq %rax\npushq %rax\nmovq -128(%rsp), %rax\npopq %rcx\nretq",
                "instead of");
}

TEST_CASE("the return address and the caller's frame must not be written") {
  check_refuted(identity, "movq %rdi, (%rsp)\nmovq %rdi, %rax\nretq", "return address");
  check_refuted(identity, "movq %rdi, 8(%rsp)\nmovq %rdi, %rax\nretq", "movq %rdi, 8(%rsp)");
  check_refuted(identity, "addq $8, %rsp\nsubq $8, %rsp\nmovq %rdi, %rax\nretq", "caller's frame");
  // For one input only, which takes the solver to find.
  check_refuted(identity,
                "xorl %ecx, %ecx\ncmpq $123456789, %rdi\nsete %cl\nmovq %rdi, -8(%rsp,%rcx,8)\nmovq %rdi, %rax\nretq",
                "return address");
}

TEST_CASE("an instruction beyond the CPU is refuted, and an unknown one is named") {
  const std::string body = "pmaxsd %xmm0, %xmm0\nretq";
  check_proved(vector_identity, body, "penryn");
  check_refuted(vector_identity, body, "the CPU does not have");
  check_fails(Status::Unsupported, identity, "syscall\nretq", "'syscall'");
  check_fails(Status::Unsupported, identity, "rolq %cl, %rdi\nsete %al\nretq", "not modelled");
}

TEST_CASE("a library call needs an aligned stack, and changes all that the convention lets it") {
  constexpr std::string_view sum = R"(define float @f(float %a, float %b) {
    %f = call float @llvm.floor(float %a)
    %r = fadd float %f, %b
    ret float %r })";
  const auto saving = [](std::string_view place) {
    return fmt::format("pushq %rax\nmovss %xmm1, {0}\ncallq floorf@PLT\naddss {0}, %xmm0\npopq %rax\nretq", place);
  };
  check_proved(sum, saving("(%rsp)"));
  check_refuted(sum, saving("-16(%rsp)"), "instead of");
  check_refuted(sum, "pushq %rax\ncallq floorf@PLT\naddss %xmm1, %xmm0\npopq %rax\nretq", "instead of");
  check_refuted(sum, "callq floorf@PLT\nretq", "not aligned to 16 at a call");

  constexpr std::string_view quotient = "define i128 @f(i128 %a, i128 %b) { %r = udiv i128 %a, %b\n ret i128 %r }";
  check_proved(quotient, "jmp __udivti3@PLT");
  check_refuted(quotient, "jmp __divti3@PLT", "instead of");
  check_fails(Status::Unsupported, quotient, "jmp puts@PLT", "'puts'");
}

TEST_CASE("a jump goes through a table of addresses or of distances") {
  constexpr std::string_view ir = R"(define i32 @f(i32 %a) {
    switch i32 %a, label %other [i32 0, label %first i32 1, label %second i32 2, label %first]
    first: ret i32 5
    second: ret i32 7
    other: ret i32 0 })";
  const auto code = [](unsigned last, std::string_view jump, std::string_view directive, std::string_view suffix) {
    return fmt::format("xorl %eax, %eax\ncmpl ${0}, %edi\nja .Lend\nmovl %edi, %edi\n{1}\n"
                       ".L5:\nmovl $5, %eax\nretq\n.L7:\nmovl $7, %eax\n.Lend:\nretq\n"
                       ".section .rodata\n.Ltable:\n{2} .L5{3}\n{2} .L7{3}\n{2} .L5{3}",
                       last, jump, directive, suffix);
  };
  constexpr std::string_view relative =
      "leaq .Ltable(%rip), %rcx\nmovslq (%rcx,%rdi,4), %rdx\naddq %rcx, %rdx\njmpq *%rdx";
  check_proved(ir, code(2, "jmpq *.Ltable(,%rdi,8)", ".quad", ""));
  check_proved(ir, code(2, relative, ".long", "-.Ltable"));
  check_refuted(ir, code(3, relative, ".long", "-.Ltable"), "movslq");
  check_refuted(ir, code(2, relative, ".quad", ""), "no label of its table");
}

TEST_CASE("a deep tree of lanes is proved step by step") {
  constexpr std::string_view ir =
      "define i16 @f(<32 x i16> %a) { %r = call i16 @llvm.vector.reduce.umax(<32 x i16> %a)\n ret i16 %r }";
  const auto verdicts =
      validate::validate_module(read_text_for(ir, cpu("x86-64")), compile_with_llc(ir, cpu("x86-64")));
  CHECK_MESSAGE(verdicts[0].status == Status::Proved, verdicts[0].detail);
}

TEST_CASE("bits that the convention leaves open are junk") {
  constexpr std::string_view widen = "define i32 @f(i8 {} %a) {{ %r = zext i8 %a to i32\n ret i32 %r }}";
  check_proved(fmt::format(widen, "zeroext"), "movl %edi, %eax\nretq");
  check_refuted(fmt::format(widen, ""), "movl %edi, %eax\nretq", "instead of");
  check_refuted(fmt::format(widen, ""), "movb %dil, %al\nretq", "instead of");
  check_proved(fmt::format(widen, ""), "xorl %eax, %eax\nmovb %dil, %ah\nshrl $8, %eax\nretq");
  check_refuted("define zeroext i1 @f(i1 %a) { ret i1 %a }", "movl %edi, %eax\nretq", "not extended");
}

TEST_CASE("egc's and llc's code for simple functions is proved") {
  Functions functions;
  for (const std::string type :
       {"i8", "i16", "i32", "i64", "i128", "<4 x i32>", "<16 x i8>", "<16 x i64>", "<4 x i16>"})
    for (const std::string operation : {"add", "sub", "xor"})
      functions.add(operation + type, type, fmt::format("{0} %a, {0} %b", type),
                    fmt::format("%r = {} {} %a, %b", operation, type));
  functions.add("step", "i8", "i8 %a", "%r = add i8 %a, 1");
  functions.add("max", "i64", "i64 %a, i64 %b", "%c = icmp sgt i64 %a, %b\n%r = select i1 %c, i64 %a, i64 %b");
  functions.add("pool", "<4 x i32>", "<4 x i32> %a", "%r = add <4 x i32> %a, <i32 1, i32 2, i32 3, i32 -4>");
  functions.add("lane", "i32", "<4 x i32> %a, i32 %i", "%r = extractelement <4 x i32> %a, i32 %i");
  functions.add("copy", "void", "ptr %p, ptr %q", "%v = load i64, ptr %p\nstore i64 %v, ptr %q");
  functions.add("floats", "{float, float, float}", "float %a",
                "%r = insertvalue {float, float, float} zeroinitializer, float %a, 1");
  const TargetedModule source = read_text_for(functions.ir(), cpu("penryn"));
  const auto check_all = [&](const std::string& assembly, unsigned count) {
    const auto verdicts = validate::validate_module(source, assembly, {.trials = 4});
    for (unsigned i = 0; i < count; ++i)
      CHECK_MESSAGE(verdicts[i].status == Status::Proved, source.module.name(i), ": ", verdicts[i].detail);
  };
  check_all(compile_with_egc(functions.ir(), cpu("penryn")), source.module.size());
  // llc makes the last one's x87 result with fldz.
  check_all(compile_with_llc(functions.ir(), cpu("penryn")), source.module.size() - 1);
}

TEST_CASE("a lane that a scan picks is proved to be in its vector") {
  constexpr std::string_view ir = R"(define i32 @f(<16 x i32> %a, <16 x i1> %c) {
    %r = call i32 @llvm.experimental.vector.extract.last.active(<16 x i32> %a, <16 x i1> %c, i32 -1)
    ret i32 %r
  })";
  const auto verdicts =
      validate::validate_module(read_text_for(ir, cpu("x86-64")), compile_with_egc(ir, cpu("x86-64")));
  CHECK_MESSAGE(verdicts[0].status == Status::Proved, verdicts[0].detail);
}

} // namespace egc::test::x86
