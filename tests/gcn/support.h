#pragma once

#include "tests/support/compile.h"

namespace egc::test {

constexpr const char* gcn_cpus[] = {"tahiti", "tonga", "fiji", "gfx900"};

inline TargetRequest amdgcn(std::string cpu, std::vector<std::string> features = {}) {
  return target("amdgcn--", std::move(cpu), std::move(features));
}

/// Compiles the kernels, and checks that llvm-mc accepts their code and that it does what the IR does. Gives the code.
std::string check_kernels(std::string_view ir, const TargetRequest& request, unsigned trials = 6);

/// How many instructions start with `prefix`.
unsigned count_instructions(std::string_view assembly, std::string_view prefix);

} // namespace egc::test
