#include "targets/gcn/finish.h"

namespace egc::gcn {

namespace {

/// Operations are numbered from 1 on each counter, so 0 is one that has always finished.
using Tickets = std::array<unsigned, counter_count>;

/// A wait also serves this many instructions after it: they would stall a few cycles later anyway.
constexpr unsigned lookahead = 4;

class Scoreboard {
public:
  Scoreboard(const Cpu& cpu, const Isa& isa) : cpu_(cpu), isa_(isa) {}

  /// Raises `needed` to the operations that must finish before an instruction.
  void find_needs(const MachineInstruction& instruction, Tickets& needed) const {
    auto need = [&](const MachineOperand& operand, std::initializer_list<Counter> counters) {
      const Registers range = isa_.registers(operand);
      for (unsigned reg = range.first; reg < range.end; ++reg)
        for (const Counter counter : counters) needed[counter] = std::max(needed[counter], busy_[reg][counter]);
    };
    for (const MachineOperand& input : instruction.inputs) need(input, {VmCount, LgkmCount});
    for (const MachineOperand& result : instruction.results) need(result, {VmCount, LgkmCount, ExpCount});
    // Nothing else orders a vector store after a scalar load of the same memory.
    if (isa_.is(instruction, isa_.vmem) && Isa::is_store(instruction))
      needed[LgkmCount] = std::max(needed[LgkmCount], last_writable_scalar_load_);
  }

  bool is_pending(const Tickets& needed, unsigned counter) const { return needed[counter] > finished_[counter]; }

  void wait(Statement& statement, const Tickets& needed) {
    const Tickets limits = {cpu_.generation >= 9 ? 63U : 15U, 7, 15};
    for (unsigned counter = 0; counter < counter_count; ++counter) {
      if (!is_pending(needed, counter)) continue;
      // Scalar loads return in any order. Store data is read so soon that one wait may as well cover all of it.
      const bool drain = counter == ExpCount || (counter == LgkmCount && last_scalar_load_ > finished_[counter]);
      // The greatest count means no wait at all.
      const unsigned left = drain ? 0 : std::min(issued_[counter] - needed[counter], limits[counter] - 1);
      statement.wait[counter] = left;
      finished_[counter] = issued_[counter] - left;
    }
  }

  void issue(const MachineInstruction& instruction) {
    if (!isa_.is(instruction, isa_.smem | isa_.vmem | isa_.lds)) return;
    const Counter counter = isa_.is(instruction, isa_.vmem) ? VmCount : LgkmCount;
    occupy(instruction.results[0], counter);
    if (isa_.is(instruction, isa_.smem)) {
      last_scalar_load_ = issued_[counter];
      if (instruction.reads_state != no_state) last_writable_scalar_load_ = issued_[counter];
    }
    if (cpu_.generation == 6 && counter == VmCount && Isa::is_store(instruction))
      occupy(Isa::stored_data(instruction), ExpCount);
  }

private:
  void occupy(const MachineOperand& operand, Counter counter) {
    ++issued_[counter];
    const Registers range = isa_.registers(operand);
    for (unsigned reg = range.first; reg < range.end; ++reg) busy_[reg][counter] = issued_[counter];
  }

  const Cpu& cpu_;
  const Isa& isa_;
  PerRegister<Tickets> busy_{};
  Tickets issued_{}, finished_{};
  unsigned last_scalar_load_ = 0, last_writable_scalar_load_ = 0;
};

} // namespace

void insert_waits(Listing& listing, const Cpu& cpu, const Isa& isa) {
  auto is_load = [&](const MachineInstruction& instruction) {
    return isa.is(instruction, isa.smem | isa.vmem | isa.lds) && !Isa::is_store(instruction);
  };
  Scoreboard board(cpu, isa);
  for (unsigned position = 0; position < listing.size(); ++position) {
    Statement& statement = listing[position];
    Tickets needed{};
    board.find_needs(statement.instruction, needed);
    if (board.is_pending(needed, VmCount) || board.is_pending(needed, LgkmCount) ||
        board.is_pending(needed, ExpCount)) {
      // Looking past a load would delay its start.
      for (unsigned next = position + 1;
           next <= position + lookahead && next < listing.size() && !is_load(listing[next - 1].instruction); ++next)
        board.find_needs(listing[next].instruction, needed);
      board.wait(statement, needed);
    }
    board.issue(statement.instruction);
  }
}

} // namespace egc::gcn
