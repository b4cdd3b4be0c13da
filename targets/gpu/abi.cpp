#include "targets/gpu/abi.h"

namespace egc::gpu {

std::optional<unsigned> axis_after(std::string_view prefix, std::string_view name) {
  if (name.size() != prefix.size() + 1 || !name.starts_with(prefix) || name.back() < 'x' || name.back() > 'z')
    return {};
  return name.back() - 'x';
}

std::optional<HeaderField> header_field(std::string_view intrinsic) {
  if (const auto axis = axis_after("llvm.r600.read.ngroups.", intrinsic)) return {{group_counts_offset + 4 * *axis}};
  if (const auto axis = axis_after("llvm.r600.read.global.size.", intrinsic))
    return {{global_sizes_offset + 4 * *axis}};
  if (const auto axis = axis_after("llvm.r600.read.local.size.", intrinsic))
    return {{group_sizes_offset + 4 * *axis, axis}};
  return {};
}

} // namespace egc::gpu
