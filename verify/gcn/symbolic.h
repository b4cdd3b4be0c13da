#pragma once

#include "verify/gcn/program.h"
#include "verify/run/simulator.h"

namespace egc::gcn::simulator {

/// Runs one work-item of a kernel on symbolic inputs.
void execute_lane(const Library& library, const Cpu& cpu, const Kernel& kernel, const run::SymbolicLaunch& launch,
                  run::SymbolicMachine& machine);

} // namespace egc::gcn::simulator
