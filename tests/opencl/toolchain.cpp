#include "tests/opencl/toolchain.h"

#include "tests/support/process.h"

namespace egc::test {

std::string example_source(std::string_view name) {
  return read_file(fmt::format("{}/examples/opencl/{}.cl", EGC_SOURCE_DIR, name));
}

std::string compile_with_clang(std::string_view source, const TargetRequest& request) {
  const TargetOptions& target = request.options;
  const bool is_hsa = target.triple == hsa_triple;
  const std::string library = fmt::format("/usr/lib/clc/{}{}.bc", is_hsa ? "" : target.cpu + "-", target.triple);
  std::vector<std::string> arguments{"-O2", "-S", "-emit-llvm", "-nogpulib", "-xcl", "-", "-o-"};
  arguments.insert(arguments.end(), {"--target=" + target.triple, "-mcpu=" + target.cpu});
  arguments.insert(arguments.end(), {"-Xclang", "-mlink-builtin-bitcode", "-Xclang", library});
  if (is_hsa) arguments.insert(arguments.end(), {"-include", EGC_SOURCE_DIR "/examples/opencl/amdhsa.h"});
  return run_tool("clang", arguments, source);
}

std::string run_tool(std::string_view name, std::vector<std::string> arguments, std::string_view input) {
  arguments.insert(arguments.begin(), llvm_tool(name));
  ProcessResult result = run_process(arguments, input);
  if (result.status != 0) throw Error("{} failed: {}", name, result.errors);
  return std::move(result.output);
}

} // namespace egc::test
