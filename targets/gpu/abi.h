#pragma once

// What the interfaces of AMD's GPUs have in common.

#include "core/ir/address_spaces.h"

#include <optional>
#include <string_view>

namespace egc::gpu {

using namespace amdgpu;

/// Without HSA, a header precedes the arguments: the group counts, global sizes and group sizes, three dwords each.
constexpr unsigned group_counts_offset = 0, global_sizes_offset = 12, group_sizes_offset = 24, header_bytes = 36;

/// 0, 1 or 2 for a name that is the prefix and then x, y or z.
std::optional<unsigned> axis_after(std::string_view prefix, std::string_view name);

struct HeaderField {
  unsigned offset;
  std::optional<unsigned> group_size_axis; // If it is the size of a group.
};
/// The dword of the header that an intrinsic reads, if it reads one.
std::optional<HeaderField> header_field(std::string_view intrinsic);

} // namespace egc::gpu
