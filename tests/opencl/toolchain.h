#pragma once

#include "tests/support/compile.h"

namespace egc::test {

constexpr const char *plain_triple = "amdgcn--", *hsa_triple = "amdgcn-amd-amdhsa", *evergreen_triple = "r600--";

/// The text of a kernel in examples/opencl/.
std::string example_source(std::string_view name);
/// The IR that clang -O2 makes of OpenCL C, with libclc's built-ins, by the command in the manual.
std::string compile_with_clang(std::string_view source, const TargetRequest& request);
/// The output of a tool of LLVM's. Throws if it fails.
std::string run_tool(std::string_view name, std::vector<std::string> arguments, std::string_view input = "");

} // namespace egc::test
