#include "verify/gcn/loader.h"

#include "verify/gcn/grid.h"

#include <algorithm>

namespace egc::gcn::simulator {

namespace {

void load_object(const run::Buffer& object, run::Memory& memory) {
  run::Buffer* variable = memory.find_variable(object.name);
  if (!variable) return memory.add(object);
  // The assembly's contents replace the IR's, so that they are tested too.
  std::ranges::fill(variable->bytes, 0);
  std::copy_n(object.bytes.begin(), std::min(object.bytes.size(), variable->bytes.size()), variable->bytes.begin());
}

} // namespace

Loader::Loader(const Kernel& kernel, const run::Launch& original, run::Memory& memory)
    : Driver(original, memory, kernel.config.lds_bytes) {
  const Config& config = kernel.config;
  for (const run::Buffer& object : kernel.data) load_object(object, memory);
  // Groups run one after another, so they can share one group's scratch.
  const std::size_t scratch_bytes = std::size_t(config.scratch_bytes) * wave_size * wave_count(launch);
  if (config.has_scratch)
    memory.add({"scratch", run::global_space, scratch_address, std::vector<std::uint8_t>(scratch_bytes), false, true});
}

} // namespace egc::gcn::simulator
