#pragma once

#include "verify/run/memory.h"

#include <map>
#include <memory>

namespace egc::run {

/// A Memory's global buffers, copied to their own addresses in this process. The rest of their pages holds a canary,
/// and the pages around them are not mapped.
class MappedMemory {
public:
  explicit MappedMemory(Memory& memory);

  /// Copies the buffers back. Throws if a read-only one or the canary has changed.
  void read_back();

private:
  struct Unmap {
    void operator()(std::uint8_t* page) const;
  };
  Memory& memory_;
  std::map<std::uint64_t, std::unique_ptr<std::uint8_t, Unmap>> pages_;
};

} // namespace egc::run
