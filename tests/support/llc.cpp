#include "core/error.h"
#include "tests/support/compile.h"
#include "tests/support/process.h"

namespace egc::test {

TargetRequest target(std::string triple, std::string cpu, std::vector<std::string> features) {
  return {"", {std::move(triple), std::move(cpu), std::move(features)}};
}

std::string compile_with_llc(std::string_view ir, const TargetRequest& request,
                             const std::vector<std::string>& options) {
  std::vector<std::string> command{llvm_tool("llc"), "-O2", "-mtriple=" + request.options.triple};
  if (!request.options.cpu.empty()) command.push_back("-mcpu=" + request.options.cpu);
  for (const std::string& feature : request.options.features) command.push_back("-mattr=" + feature);
  if (!request.options.scalarize_global_loads) command.emplace_back("-amdgpu-scalarize-global-loads=false");
  command.insert(command.end(), options.begin(), options.end());
  ProcessResult result = run_process(command, ir);
  if (result.status != 0) throw Error("llc failed: {}", result.errors);
  return std::move(result.output);
}

} // namespace egc::test
