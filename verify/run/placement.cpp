#include "verify/run/placement.h"

#include "verify/run/memory.h"
#include "verify/run/values.h"

#include <llvm/ADT/STLExtras.h>

namespace egc::run {

std::vector<Region> place_arguments(std::span<const ir::Parameter> arguments) {
  constexpr std::uint64_t local_bytes = 32768, margin = 256, global_bytes = 1 << 22;
  auto is_local = [&](const ir::Parameter& argument) {
    return is_pointer(argument.type) && backing_space(argument.type.address_space) != global_space;
  };
  const std::uint64_t local_share =
      llvm::alignDown(local_bytes / std::max<std::size_t>(llvm::count_if(arguments, is_local), 1), margin);

  std::vector<Region> regions;
  std::uint64_t locals = 0, globals = 0;
  for (const ir::Parameter& argument : arguments) {
    Region& region = regions.emplace_back();
    if (is_local(argument)) {
      const std::uint64_t start = locals++ * local_share;
      region = {start, local_share, start + margin};
    } else if (is_pointer(argument.type)) {
      ++globals;
      const std::uint64_t boundary =
          argument.type.width == 64 ? (0x1000ULL + globals) << 32 : 0x10000000 + globals * global_bytes;
      region = {boundary - global_bytes / 2, global_bytes, boundary - margin};
    }
  }
  return regions;
}

} // namespace egc::run
