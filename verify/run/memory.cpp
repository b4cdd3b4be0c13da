#include "verify/run/memory.h"

#include "core/error.h"
#include "verify/run/bytes.h"

#include <span>

namespace egc::run {

void Buffer::extend(std::uint64_t start, std::uint64_t end) {
  if (start >= address && end <= address + bytes.size()) return;
  const std::size_t below = address - std::min(start, address);
  address -= below;
  for (std::vector<std::uint8_t>* each : {&bytes, &uses}) {
    each->insert(each->begin(), below, 0);
    each->resize(std::max<std::size_t>(each->size(), end - address));
  }
}

void Memory::add(Buffer buffer) {
  for (const Buffer& other : buffers)
    if (other.holds(buffer.space, buffer.address) || buffer.holds(other.space, other.address))
      throw Error("the buffers '{}' and '{}' overlap", other.name, buffer.name);
  buffer.uses.assign(buffer.bytes.size(), 0);
  buffers.push_back(std::move(buffer));
}

Buffer* Memory::find(unsigned space, std::uint64_t address) {
  for (Buffer& buffer : buffers)
    if (buffer.holds(space, address)) return &buffer;
  return nullptr;
}

Buffer* Memory::find_variable(std::string_view name) {
  for (Buffer& buffer : buffers)
    if (buffer.is_variable && buffer.name == name) return &buffer;
  return nullptr;
}

/// The buffer that holds all of `access`, which is the touched part of an access at `address`.
Buffer& Memory::reach(const AccessRecord& access, unsigned alignment, std::uint64_t address) {
  auto fault = [&](std::string_view cause) {
    return Error("a {} of {} bytes at {:#x} in address space {} {}", access.is_write ? "store" : "load", access.bytes,
                 access.address, access.space, cause);
  };
  if (alignment > 1 && address % alignment != 0) throw fault(fmt::format("is not aligned to {}", alignment));
  Buffer* buffer = find(access.space, access.address);
  if (!buffer) throw fault("is in no buffer");
  if (!buffer->holds(access.space, access.address + access.bytes - 1))
    throw fault(fmt::format("runs past the end of '{}'", buffer->name));
  if (access.is_write && buffer->read_only) throw fault(fmt::format("is into '{}', which is read-only", buffer->name));
  log.push_back(access);
  return *buffer;
}

Buffer& Memory::touch(const AccessRecord& access, unsigned alignment) {
  Buffer& buffer = reach(access, alignment, access.address);
  for (std::uint8_t& use : std::span(buffer.uses).subspan(access.address - buffer.address, access.bytes))
    use |= access.is_write ? Buffer::Written : Buffer::Read;
  return buffer;
}

llvm::APInt Memory::load(const Access& access, std::uint64_t address) {
  const unsigned size = access.bits / 8;
  const Buffer& buffer = touch({backing_space(access.space), address, size, false}, access.alignment);
  return value_of({&buffer.bytes[address - buffer.address], size});
}

void Memory::store(const Access& access, std::uint64_t address, const llvm::APInt& value, const llvm::APInt& mask) {
  if (mask.isZero()) return;
  const unsigned first = mask.countr_zero() / 8, end = (mask.getActiveBits() + 7) / 8;
  Buffer& buffer = reach({backing_space(access.space), address + first, end - first, true}, access.alignment, address);
  for (unsigned i = first; i < end; ++i) {
    const std::size_t at = address + i - buffer.address;
    const std::uint64_t changed = mask.extractBitsAsZExtValue(8, 8 * i);
    if (changed == 0) continue;
    buffer.bytes[at] = (buffer.bytes[at] & ~changed) | (value.extractBitsAsZExtValue(8, 8 * i) & changed);
    buffer.uses[at] |= Buffer::Written;
  }
}

} // namespace egc::run
