#include "tests/gcn/support.h"

#include "tests/support/process.h"

#include <doctest/doctest.h>
#include <llvm/ADT/StringRef.h>

namespace egc::test {

std::string check_kernels(std::string_view ir, const TargetRequest& request, unsigned trials) {
  const std::string cpu = request.options.cpu.empty() ? "tahiti" : request.options.cpu;
  INFO("on ", cpu);
  std::string assembly = compile_with_egc(ir, request);
  const ProcessResult assembled = run_process(
      {llvm_tool("llvm-mc"), "-triple=" + request.options.triple, "-mcpu=" + cpu, "-filetype=obj", "-o", "-"},
      assembly);
  CHECK_MESSAGE(assembled.status == 0, assembled.errors);
  check_assembly(ir, request, assembly, run::make_gcn_simulator, {.trials = trials});
  return assembly;
}

unsigned count_instructions(std::string_view assembly, std::string_view prefix) {
  return llvm::StringRef(assembly).count("\n\t" + std::string(prefix));
}

} // namespace egc::test
