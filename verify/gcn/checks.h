#pragma once

// What would go wrong on the hardware although the simulator, which finishes each instruction at once, would compute
// the right values. Each check follows one wave and throws an Error.

#include "verify/gcn/program.h"
#include "verify/run/memory.h"

#include <deque>

namespace egc::gcn::simulator {

/// Registers and memory that unfinished memory operations have yet to read or write.
class WaitCheck {
public:
  explicit WaitCheck(const Cpu& cpu) : cpu_(cpu) {}
  /// Takes an instruction with the accesses that it made.
  void step(const Instruction& instruction, std::span<const run::AccessRecord> accesses);

private:
  void check_scalar_reads(std::span<const run::AccessRecord> accesses) const;

  const Cpu& cpu_;
  std::deque<Registers> vector_results_, local_results_, scalar_results_, store_data_;
  std::vector<run::AccessRecord> scalar_reads_;
};

/// Wait states that the code must supply, and runs of memory instructions that could not be replayed.
class HazardCheck {
public:
  explicit HazardCheck(const Cpu& cpu) : cpu_(cpu) {}
  void step(const Instruction& instruction);

private:
  unsigned required_gap(const Instruction& first, const Instruction& second) const;
  void check_replay(const Instruction& instruction) const;

  const Cpu& cpu_;
  std::vector<const Instruction*> history_;
};

/// The registers that a kernel names must be among those that its config declares, and m0 must be set for LDS.
void check_registers(const Kernel& kernel, const Cpu& cpu);

} // namespace egc::gcn::simulator
