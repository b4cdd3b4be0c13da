#pragma once

#include "verify/run/simulator.h"

namespace egc::run {

/// Puts a kernel's local variables at address 0. While it lives, the local buffers lie above them, where a driver would
/// put them. The system buffers that are added meanwhile go with it.
class Driver {
public:
  Driver(const Launch& launch, Memory& memory, unsigned lds_bytes);
  Driver(const Driver&) = delete;
  ~Driver();

  Launch launch; // With its local pointers moved.

private:
  void move_local_buffers(std::uint64_t distance);

  Memory& memory_;
  std::uint64_t moved_ = 0;
};

} // namespace egc::run
