#include "verify/x86/native/mapped_memory.h"

#include "core/error.h"

#include <algorithm>
#include <span>
#include <sys/mman.h>

namespace egc::run {

namespace {

constexpr std::uint64_t page_bytes = 4096;
constexpr std::uint8_t canary = 0xc5;

std::uint8_t* pointer(std::uint64_t address) {
  return reinterpret_cast<std::uint8_t*>(address);
}

} // namespace

void MappedMemory::Unmap::operator()(std::uint8_t* page) const {
  munmap(page, page_bytes);
}

MappedMemory::MappedMemory(Memory& memory) : memory_(memory) {
  for (const Buffer& buffer : memory.buffers) {
    if (backing_space(buffer.space) != global_space)
      throw Error("'{}' is in address space {}, which cannot be run natively", buffer.name, buffer.space);
    for (std::uint64_t page = buffer.address & -page_bytes; page < buffer.address + buffer.bytes.size();
         page += page_bytes) {
      if (pages_.contains(page)) continue;
      if (mmap(pointer(page), page_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1,
               0) == MAP_FAILED)
        throw Error("cannot map '{}' at {:#x}", buffer.name, page);
      pages_[page].reset(pointer(page));
      std::fill_n(pointer(page), page_bytes, canary);
    }
    std::ranges::copy(buffer.bytes, pointer(buffer.address));
  }
}

void MappedMemory::read_back() {
  for (Buffer& buffer : memory_.buffers) {
    const std::span bytes(pointer(buffer.address), buffer.bytes.size());
    if (buffer.read_only && !std::ranges::equal(bytes, buffer.bytes))
      throw Error("the code wrote to '{}', which is read-only", buffer.name);
    std::ranges::copy(bytes, buffer.bytes.begin());
    std::ranges::fill(bytes, canary);
  }
  for (const auto& [address, page] : pages_)
    if (const std::size_t offset =
            std::string_view(reinterpret_cast<char*>(page.get()), page_bytes).find_first_not_of(char(canary));
        offset != std::string_view::npos)
      throw Error("the code wrote to {:#x}, outside every buffer", address + offset);
}

} // namespace egc::run
