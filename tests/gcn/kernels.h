#pragma once

#include "tests/gcn/support.h"

#include <fmt/core.h>

namespace egc::test {

/// Kernels that store one result, with their operands as arguments, loaded by each work-item, and mixed.
class Kernels {
public:
  explicit Kernels(std::string attributes = "") : attributes_(std::move(attributes)) {}

  /// `body` computes %r from %a, %b and %c, which have the `operands` types.
  void add(std::string_view label, const std::vector<std::string>& operands, std::string_view result,
           std::string_view body) {
    for (unsigned divergent = 0; divergent <= std::min<std::size_t>(operands.size(), 2); ++divergent) {
      std::string parameters, loads;
      for (unsigned i = 0; i < operands.size(); ++i) {
        const char name = char('a' + i);
        if (divergent == 2 || (divergent == 1 && i == 0)) {
          parameters += fmt::format(", ptr addrspace(1) %{}.in", name);
          loads += fmt::format("  %{0}.at = getelementptr {1}, ptr addrspace(1) %{0}.in, i32 %id\n"
                               "  %{0} = load {1}, ptr addrspace(1) %{0}.at\n",
                               name, operands[i]);
        } else {
          parameters += fmt::format(", {} %{}", operands[i], name);
        }
      }
      ir_ += fmt::format("define amdgpu_kernel void @\"{0} {1} #{2}\"(ptr addrspace(1) %out{3}) {8} {{\n"
                         "  %id = {4}\n{5}  {6}\n"
                         "  %out.at = getelementptr {7}, ptr addrspace(1) %out, i32 %id\n"
                         "  store {7} %r, ptr addrspace(1) %out.at\n  ret void\n}}\n",
                         label, operands[0], count_++, parameters,
                         divergent ? "call i32 @llvm.amdgcn.workitem.id.x()" : "add i32 0, 0", loads, body, result,
                         attributes_);
    }
  }

  void check() const {
    // fiji differs from tonga only in its register count.
    for (const char* cpu : {"tahiti", "tonga", "gfx900"}) check_kernels(ir_, amdgcn(cpu), 4);
  }

  const std::string& ir() const { return ir_; }

private:
  std::string attributes_, ir_;
  unsigned count_ = 0;
};

} // namespace egc::test
