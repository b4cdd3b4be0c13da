#include "verify/gcn/loader.h"

#include "verify/gcn/grid.h"

#include <llvm/ADT/STLExtras.h>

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
    : launch(original), memory_(memory) {
  constexpr unsigned alignment = 256;
  const Config& config = kernel.config;
  std::erase_if(memory.buffers, [](const run::Buffer& buffer) { return buffer.is_system; });
  for (run::Buffer& buffer : memory.buffers) {
    std::ranges::fill(buffer.uses, 0);
    if (buffer.space == run::local_space && buffer.address < config.lds_bytes)
      moved_ = std::max(moved_, llvm::alignTo(config.lds_bytes - buffer.address, alignment));
  }
  for (const run::Buffer& object : kernel.data) load_object(object, memory);
  for (const auto [parameter, value] : llvm::zip(launch.function->arguments, launch.arguments))
    if (parameter.type.kind == ir::Type::Pointer && parameter.type.address_space == run::local_space &&
        !parameter.type.is_vector)
      value += moved_;
  move_local_buffers(moved_);

  if (config.lds_bytes > 0)
    memory.add({"local variables", run::local_space, 0, std::vector<std::uint8_t>(config.lds_bytes), false, true});
  // Groups run one after another, so they can share one group's scratch.
  const std::size_t scratch_bytes = std::size_t(config.scratch_bytes) * wave_size * wave_count(launch);
  if (config.has_scratch)
    memory.add({"scratch", run::global_space, scratch_address, std::vector<std::uint8_t>(scratch_bytes), false, true});
}

Loader::~Loader() {
  std::erase_if(memory_.buffers, [](const run::Buffer& buffer) { return buffer.is_system; });
  move_local_buffers(-moved_);
  for (run::AccessRecord& access : memory_.log)
    if (access.space == run::local_space) access.address -= moved_;
}

void Loader::move_local_buffers(std::uint64_t distance) {
  for (run::Buffer& buffer : memory_.buffers)
    if (buffer.space == run::local_space) buffer.address += distance;
}

} // namespace egc::gcn::simulator
