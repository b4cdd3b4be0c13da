#pragma once

#include "verify/gcn/program.h"

namespace egc::gcn::simulator {

/// Puts a kernel's data, local variables and scratch memory beside the caller's buffers. While it lives, the local
/// buffers lie above the variables, where a driver would put them.
class Loader {
public:
  Loader(const Kernel& kernel, const run::Launch& launch, run::Memory& memory);
  Loader(const Loader&) = delete;
  ~Loader();

  run::Launch launch; // With its local pointers moved.

private:
  void move_local_buffers(std::uint64_t distance);

  run::Memory& memory_;
  std::uint64_t moved_ = 0;
};

} // namespace egc::gcn::simulator
