#pragma once

// What would go wrong on the hardware although the simulator, which finishes each instruction at once, would compute
// the right values. Each check follows one wave along the path that it takes, and throws an Error.

#include "verify/gcn/program.h"
#include "verify/run/memory.h"

namespace egc::gcn::simulator {

/// Registers and memory that unfinished memory operations have yet to read or write.
class WaitCheck {
public:
  explicit WaitCheck(const Cpu& cpu) : cpu_(cpu) {}
  /// Takes an instruction with the accesses that it made.
  void step(const Instruction& instruction, std::span<const run::AccessRecord> accesses);

private:
  /// Operations of one kind, numbered from 1, and for each register the last that holds it.
  struct Queue {
    PerRegister<std::uint32_t> holder{};
    std::uint32_t issued = 0, finished = 0;

    void issue(std::span<const Operand> held);
    void retire(unsigned left) { finished = std::max(finished, issued - std::min(left, issued)); }
    bool is_empty() const { return finished == issued; }
    bool holds(std::span<const Operand> operands) const;
  };

  void issue(const Instruction& instruction, std::span<const run::AccessRecord> accesses);
  void check_scalar_reads(std::span<const run::AccessRecord> accesses) const;
  void follow_vccz(const Instruction& instruction);

  const Cpu& cpu_;
  Queue vector_, local_, store_data_;
  Queue scalar_, flat_local_; // These finish in any order.
  std::vector<run::AccessRecord> scalar_reads_;
  bool vccz_is_stale_ = false;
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
  std::vector<const Instruction*> history_; // The latest ones.
};

/// Concrete runs may miss an arm, so the checkers also follow each way of each branch, after a few different pasts.
void check_every_branch(const Kernel& kernel, const Cpu& cpu);

/// The registers that a kernel names must be among those that it declares.
void check_registers(const Kernel& kernel, const Cpu& cpu);

} // namespace egc::gcn::simulator
