// Checks against this processor what the simulator knows by itself, and not from an instruction's `sem`.

#include "rules/resolve.h"
#include "tests/x86/support.h"
#include "verify/run/random.h"
#include "verify/x86/native/runner.h"

#include <doctest/doctest.h>
#include <llvm/ADT/StringExtras.h>

namespace egc::test::x86 {

namespace {

/// Each changes %rax or %xmm0, from those and %rsi, %xmm1, and a copy of %xmm1 at -24(%rsp).
std::vector<std::string> snippets() {
  std::vector<std::string> found = {"movb %sil, %al",
                                    "movw %si, %ax",
                                    "movl %esi, %eax",
                                    "movq %rsi, %rax",
                                    "movb $-3, %ah",
                                    "addb %ah, %al",
                                    "movw $65535, %ax",
                                    "movb -23(%rsp), %al",
                                    "movzbl -21(%rsp), %eax",
                                    "movzwl -22(%rsp), %eax",
                                    "movl -20(%rsp), %eax",
                                    "movq -16(%rsp), %rax",
                                    "addw -20(%rsp), %ax",
                                    "imulq -24(%rsp), %rax",
                                    "cwtl",
                                    "cbtw",
                                    "xchgq %rsi, %rax",
                                    "xchgl %eax, %esi",
                                    "xchgb %al, %ah",
                                    "orl $1, %esi\nrep bsfl %esi, %eax",
                                    "shldq $3, %rsi, %rax",
                                    "movl %esi, %ecx\nshrdl %esi, %eax",
                                    "cvtsi2ss %rsi, %xmm0",
                                    "cvtsi2sdl -20(%rsp), %xmm0",
                                    "pinsrb $5, -9(%rsp), %xmm0",
                                    "pinsrw $5, -10(%rsp), %xmm0",
                                    "insertps $0xd8, -20(%rsp), %xmm0",
                                    "extractps $2, %xmm1, %eax",
                                    "pmovzxbq -10(%rsp), %xmm0",
                                    "pmovsxwd -19(%rsp), %xmm0",
                                    "movddup -16(%rsp), %xmm0",
                                    "cvtdq2pd -16(%rsp), %xmm0",
                                    "cvttpd2dq %xmm1, %xmm0",
                                    "cvttss2si -12(%rsp), %rax",
                                    "movss %xmm1, %xmm0",
                                    "movsd %xmm1, %xmm0",
                                    "cltq",
                                    "shlb %al",
                                    "sarl %eax",
                                    "rorq %rax",
                                    "orl $1, %esi\nbsrl %esi, %eax",
                                    "leal -7(%rax,%rsi,4), %eax",
                                    "leaq 9(,%rsi,8), %rax",
                                    "cmpq %rsi, %rax\ncmovgel -24(%rsp), %eax",
                                    "cmpq %rsi, %rax\nincl %eax\nsetc %al",
                                    "cmpq %rsi, %rax\ndecq %rax\nsetnc %ah",
                                    "andl $1, %esi\nmovq -24(%rsp,%rsi,8), %rax",
                                    "pushq -24(%rsp)\npopq -16(%rsp)\nmovq -16(%rsp), %rax",
                                    "pushq $-2\npopq %rax",
                                    "cmpq %rsi, %rax\npushfq\nxorl %eax, %eax\npopfq\nsetl %al\nsetp %ah",
                                    "movd %esi, %xmm0",
                                    "movq %rsi, %xmm0",
                                    "movq %xmm1, %xmm0",
                                    "movd -20(%rsp), %xmm0",
                                    "movq -24(%rsp), %xmm0",
                                    "movss -20(%rsp), %xmm0",
                                    "movsd -16(%rsp), %xmm0",
                                    "movlps %xmm0, -16(%rsp)\nmovaps -24(%rsp), %xmm0",
                                    "movlhps %xmm1, %xmm0",
                                    "cvtsi2ssl %esi, %xmm0",
                                    "cvtsi2sdq %rsi, %xmm0",
                                    "paddw .Lpool(%rip), %xmm0"};
  for (const char* mnemonic : {"movapd", "movdqa", "movupd", "movdqu", "andps", "andpd", "andnps", "andnpd", "orps",
                               "orpd", "xorps", "xorpd", "unpcklps", "unpckhps", "unpcklpd", "unpckhpd"})
    for (const char* source : {"%xmm1", "-24(%rsp)"}) found.push_back(fmt::format("{} {}, %xmm0", mnemonic, source));
  for (const char* change : {"adcq %rsi,", "sbbw $3,", "notb", "negl", "shlq $5,", "rorl", "incw", "setg"})
    found.push_back(fmt::format("cmpq -16(%rsp), %rax\n{} -24(%rsp)\nmovaps -24(%rsp), %xmm0", change));
  for (const char* mnemonic : {"movlps", "movlpd", "movhps", "movhpd"})
    found.push_back(fmt::format("{} -21(%rsp), %xmm0", mnemonic));
  for (const char* store :
       {"movhps", "movhpd", "movlpd", "movss", "movsd", "pextrb $3,", "pextrw $3,", "extractps $3,"})
    found.push_back(fmt::format("{} %xmm0, -21(%rsp)\nmovaps -24(%rsp), %xmm0", store));
  found.emplace_back("cmpl -20(%rsp), %eax\nsetl %al");
  for (const llvm::StringRef condition : llvm::split("o no b c ae nc e z ne nz be a s ns p np l ge le g", ' '))
    found.push_back(fmt::format("cmpb %sil, %al\ncmov{}q %rsi, %rax", condition.str()));
  return found;
}

} // namespace

TEST_CASE("the simulator agrees with this processor on moves, partial writes, operands and other spellings") {
  const std::vector<std::string> bodies = snippets();
  std::string ir,
      assembly = ".section .rodata\n.p2align 4\n.Lpool:\n.byte 1, -2\n.short 0x304\n.long 5\n.zero 8, 7\n.text\n";
  for (unsigned i = 0; i < bodies.size(); ++i) {
    ir += fmt::format(
        "define {{i64, <2 x i64>}} @f{}(i64, i64, <2 x i64>, <2 x i64>) {{ ret {{i64, <2 x i64>}} poison }}\n", i);
    assembly += fmt::format("f{}:\nmovq %rdi, %rax\nmovaps %xmm1, -24(%rsp)\n{}\nretq\n", i, bodies[i]);
  }
  const TargetedModule source = read_text_for(ir, cpu("penryn"));
  const Library& library = source.library;
  std::vector<ir::Function> functions;
  for (unsigned i = 0; i < bodies.size(); ++i)
    functions.push_back(source.module.translate(i, operation_resolver(library)));
  run::NativeRunner processor(assembly);
  processor.prepare(functions);
  const auto simulator = run::make_x86_simulator(library, source.options, assembly);

  run::Random random(1);
  const auto word = [&] { return random.percent(50) ? random.edge(64) : random.bits(64); };
  for (unsigned i = 0; i < bodies.size(); ++i)
    for (unsigned trial = 0; trial < 32; ++trial) {
      const run::Launch launch{&functions[i], {word(), word(), random.bits(128), random.bits(128)}};
      run::Memory real, simulated;
      const bool agree = processor.run(launch, real, {}).results == simulator->run(launch, simulated, {}).results;
      REQUIRE_MESSAGE(agree, bodies[i]);
    }
}

} // namespace egc::test::x86
