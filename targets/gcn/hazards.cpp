#include "targets/gcn/finish.h"

#include <bitset>

namespace egc::gcn {

namespace {

// The wait states that the hardware needs between two instructions, and does not insert.
constexpr int valu_to_smem = 4, valu_to_vmem = 5, wide_store_to_valu = 1;

/// A run of memory instructions of one kind. With xnack, the whole run may be replayed.
class Clause {
public:
  /// Whether the instruction may follow the run with nothing in between.
  bool admits(const MachineInstruction& instruction, const Isa& isa) const {
    if (kind_ == 0 || !isa.is(instruction, kind_)) return true;
    if (Isa::is_store(instruction)) return written_.none();
    Clause longer = *this;
    longer.add(instruction, isa);
    return (longer.read_ & longer.written_).none();
  }

  void add(const MachineInstruction& instruction, const Isa& isa) {
    const std::uint64_t kind = isa.is(instruction, isa.smem) ? isa.smem : isa.is(instruction, isa.vmem) ? isa.vmem : 0;
    if (kind != kind_) *this = {};
    kind_ = kind;
    if (kind == 0) return;
    mark(instruction.inputs, read_, isa);
    mark(instruction.results, written_, isa);
  }

private:
  using RegisterSet = std::bitset<scalar_registers + vector_registers>;

  static void mark(std::span<const MachineOperand> operands, RegisterSet& set, const Isa& isa) {
    for (const MachineOperand& operand : operands) {
      const Registers range = isa.registers(operand);
      for (unsigned reg = range.first; reg < range.end; ++reg) set.set(reg);
    }
  }

  std::uint64_t kind_ = 0;
  RegisterSet read_, written_;
};

} // namespace

void avoid_hazards(Listing& listing, const Cpu& cpu, const Isa& isa) {
  // Time is in wait states. An SGPR's entry is when the vector unit last wrote it; a VGPR's, when a wide store read it.
  PerRegister<int> touched{};
  int now = valu_to_vmem;
  auto latest = [&](std::span<const MachineOperand> operands, bool scalar) {
    int time = 0;
    for (const MachineOperand& operand : operands) {
      const Registers range = isa.registers(operand);
      for (unsigned reg = range.first; reg < range.end && range.is_scalar() == scalar; ++reg)
        time = std::max(time, touched[reg]);
    }
    return time;
  };
  auto touch = [&](Registers range) { std::fill(touched.begin() + range.first, touched.begin() + range.end, now); };

  Clause clause;
  for (Statement& statement : listing) {
    const MachineInstruction& instruction = statement.instruction;
    now += statement.waits();
    int ready = now;
    if (isa.is(instruction, isa.valu))
      ready = latest(instruction.results, false) + wide_store_to_valu;
    else if (isa.is(instruction, isa.vmem))
      ready = latest(instruction.inputs, true) + valu_to_vmem;
    else if (isa.is(instruction, isa.smem) && cpu.generation == 6)
      ready = latest(instruction.inputs, true) + valu_to_smem;
    statement.idle = std::max(ready - now, 0);

    if (cpu.xnack) {
      if (!statement.waits() && statement.idle == 0 && !clause.admits(instruction, isa)) statement.idle = 1;
      if (statement.waits() || statement.idle != 0) clause = {};
      clause.add(instruction, isa);
    }

    now += int(statement.idle) + 1;
    if (isa.is(instruction, isa.valu)) {
      for (const MachineOperand& result : instruction.results)
        if (const Registers written = isa.registers(result); written.is_scalar()) touch(written);
    } else if (cpu.generation >= 8 && isa.is(instruction, isa.vmem) && Isa::is_store(instruction)) {
      if (const Registers data = isa.registers(Isa::stored_data(instruction)); data.end - data.first > 2) touch(data);
    }
  }
}

} // namespace egc::gcn
