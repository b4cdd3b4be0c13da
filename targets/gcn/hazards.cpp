#include "targets/gcn/finish.h"

#include <llvm/ADT/STLExtras.h>

namespace egc::gcn {

namespace {

// The wait states that the hardware needs between two instructions, and does not insert.
constexpr unsigned valu_to_smem = 4, valu_to_vmem = 5, valu_to_late_read = 4, wide_store_to_valu = 1,
                   m0_to_late_read = 1;
constexpr unsigned longest_gap = valu_to_vmem;

/// A run of memory instructions of one kind. With xnack, the whole run may be replayed.
class Clause {
public:
  bool is_empty() const { return kind_ == 0; }

  /// Whether the instruction may follow the run with nothing in between.
  bool admits(const MachineInstruction& instruction, const Isa& isa) const {
    if (kind_ == 0 || !isa.is(instruction, kind_)) return true;
    if (Isa::is_store(instruction)) return written_.none();
    Clause longer = *this;
    longer.add(instruction, isa);
    return (longer.read_ & longer.written_).none();
  }

  void add(const MachineInstruction& instruction, const Isa& isa) {
    const std::uint64_t kind = isa.memory_unit(instruction);
    if (kind != kind_) *this = {};
    kind_ = kind;
    if (kind == 0) return;
    for (const MachineOperand& input : instruction.inputs) isa.registers(input).add_to(read_);
    for (const MachineOperand& result : instruction.results) isa.registers(result).add_to(written_);
  }

private:
  std::uint64_t kind_ = 0;
  RegisterSet read_, written_;
};

/// What has happened in the last few wait states.
struct Recent {
  enum Cause : std::uint8_t { VectorWrite, ScalarWrite, WideStore };
  struct Event {
    Cause cause;
    Registers registers;
    unsigned age = 0;
  };

  bool merge(const Recent& other) {
    const std::size_t before = events.size();
    for (const Event& event : other.events) {
      const auto covers = [&](const Event& own) {
        return own.cause == event.cause && own.age <= event.age && own.registers.first == event.registers.first &&
               own.registers.end == event.registers.end;
      };
      if (llvm::none_of(events, covers)) events.push_back(event);
    }
    if (!other.clause.is_empty()) clause = other.clause;
    return events.size() > before;
  }

  void pass(unsigned wait_states) {
    for (Event& event : events) event.age += wait_states;
    llvm::erase_if(events, [](const Event& event) { return event.age >= longest_gap; });
  }

  llvm::SmallVector<Event, 8> events;
  Clause clause; // A branch ends it, so only one path into a label can have one.
};

unsigned missing_wait_states(const MachineInstruction& instruction, const Recent& recent, const Cpu& cpu,
                             const Isa& isa) {
  unsigned missing = 0;
  const auto keep_gap = [&](Recent::Cause cause, Registers registers, unsigned gap) {
    for (const Recent::Event& event : recent.events)
      if (event.cause == cause && event.age < gap && event.registers.overlaps(registers))
        missing = std::max(missing, gap - event.age);
  };
  if (recent.events.empty()) return 0;
  if (isa.is(instruction, isa.valu))
    for (const MachineOperand& result : instruction.results)
      keep_gap(Recent::WideStore, isa.registers(result), wide_store_to_valu);
  if (isa.is(instruction, cpu.generation == 6 ? isa.vmem | isa.smem : isa.vmem))
    for (const MachineOperand& input : instruction.inputs)
      keep_gap(Recent::VectorWrite, isa.registers(input), isa.is(instruction, isa.vmem) ? valu_to_vmem : valu_to_smem);
  if (isa.is(instruction, isa.late_vcc)) keep_gap(Recent::VectorWrite, {vcc, vcc + 2}, valu_to_late_read);
  if (isa.is(instruction, isa.late_m0) && cpu.generation >= 8)
    keep_gap(Recent::ScalarWrite, {m0, m0 + 1}, m0_to_late_read);
  return missing;
}

void record(const MachineInstruction& instruction, Recent& recent, const Cpu& cpu, const Isa& isa) {
  for (const MachineOperand& result : instruction.results) {
    const Registers written = isa.registers(result);
    if (written.first == written.end || !written.is_scalar()) continue;
    if (isa.is(instruction, isa.valu))
      recent.events.push_back({Recent::VectorWrite, written});
    else if (written.first == m0)
      recent.events.push_back({Recent::ScalarWrite, written});
  }
  if (cpu.generation >= 8 && isa.is(instruction, isa.vmem) && Isa::is_store(instruction))
    if (const Registers data = isa.registers(Isa::stored_data(instruction)); data.end - data.first > 2)
      recent.events.push_back({Recent::WideStore, data});
}

} // namespace

void avoid_hazards(Listing& listing, const Cpu& cpu, const Isa& isa) {
  follow_paths<Recent>(listing, find_labels(listing), [&](unsigned position, Recent& recent) {
    Statement& statement = listing[position];
    const MachineInstruction& instruction = statement.instruction;
    if (statement.waits()) {
      recent.pass(1);
      recent.clause = {};
    }
    if (statement.control == Control::Label || isa.is_silent(instruction)) return;
    statement.idle = missing_wait_states(instruction, recent, cpu, isa);
    if (cpu.xnack) {
      if (statement.idle == 0 && !recent.clause.admits(instruction, isa)) statement.idle = 1;
      if (statement.idle != 0) recent.clause = {};
      recent.clause.add(instruction, isa);
    }
    recent.pass(statement.idle + 1);
    record(instruction, recent, cpu, isa);
  });
}

} // namespace egc::gcn
