#include "tests/evergreen/kernels.h"

#include <fmt/core.h>

namespace egc::test {

std::string kernel(std::string_view name, std::string_view operand_type, std::string_view result_type,
                   std::string_view body) {
  return fmt::format(R"(
define amdgpu_kernel void @"{0}"(ptr addrspace(1) %out, ptr addrspace(1) %first, ptr addrspace(4) %second) {{
  %a = load {1}, ptr addrspace(1) %first
  %b = load {1}, ptr addrspace(4) %second
  {3}
  store {2} %r, ptr addrspace(1) %out
  ret void
}}
)",
                     name, operand_type, result_type, body);
}

} // namespace egc::test
