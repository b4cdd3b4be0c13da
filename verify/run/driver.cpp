#include "verify/run/driver.h"

#include "verify/run/values.h"

#include <llvm/ADT/STLExtras.h>

namespace egc::run {

Driver::Driver(const Launch& original, Memory& memory, unsigned lds_bytes) : launch(original), memory_(memory) {
  constexpr unsigned alignment = 256;
  std::erase_if(memory.buffers, [](const Buffer& buffer) { return buffer.is_system; });
  for (Buffer& buffer : memory.buffers) {
    std::ranges::fill(buffer.uses, 0);
    if (buffer.space == local_space && buffer.address < lds_bytes)
      moved_ = std::max(moved_, llvm::alignTo(lds_bytes - buffer.address, alignment));
  }
  for (const auto [parameter, value] : llvm::zip(launch.function->arguments, launch.arguments))
    if (is_pointer(parameter.type) && parameter.type.address_space == local_space) value += moved_;
  move_local_buffers(moved_);

  if (lds_bytes > 0) memory.add({"local variables", local_space, 0, std::vector<std::uint8_t>(lds_bytes), false, true});
}

Driver::~Driver() {
  std::erase_if(memory_.buffers, [](const Buffer& buffer) { return buffer.is_system; });
  move_local_buffers(-moved_);
  for (AccessRecord& access : memory_.log)
    if (access.space == local_space) access.address -= moved_;
}

void Driver::move_local_buffers(std::uint64_t distance) {
  for (Buffer& buffer : memory_.buffers)
    if (buffer.space == local_space) buffer.address += distance;
}

} // namespace egc::run
