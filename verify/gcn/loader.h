#pragma once

#include "verify/gcn/program.h"
#include "verify/run/driver.h"

namespace egc::gcn::simulator {

/// Puts a kernel's data, local variables and scratch memory beside the caller's buffers.
class Loader : public run::Driver {
public:
  Loader(const Kernel& kernel, const run::Launch& launch, run::Memory& memory);
};

} // namespace egc::gcn::simulator
