#pragma once

// Where a kernel's variables lie.

#include "core/ir/function.h"

namespace egc::gpu {

struct Layout {
  std::vector<std::uint64_t> offsets;
  std::uint64_t bytes = 0;
};

/// The LDS variables, with an entry for each of the kernel's symbols. Those of no size start at `bytes`, where the
/// dispatch adds its dynamic part.
Layout lay_out_local(const ir::Function& kernel);
/// The stack slots, in each lane's private memory.
Layout lay_out_stack(const ir::Function& kernel);

} // namespace egc::gpu
