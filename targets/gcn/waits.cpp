#include "targets/gcn/finish.h"

namespace egc::gcn {

namespace {

/// A wait also serves this many instructions after it: they would stall a few cycles later anyway.
constexpr unsigned lookahead = 4;
/// What a loop waits for ahead is sought only up to this many of its inner loops, which keeps the time linear.
constexpr unsigned most_inner_loops = 8;

/// How many operations have been issued on a counter since an unfinished one.
using Age = std::uint8_t;
constexpr Age oldest = 63, finished = 255;
/// For each counter, the age of the youngest operation that must finish.
using Needs = std::array<Age, counter_count>;
constexpr Needs no_needs{finished, finished, finished};

/// Beside those that use each register, the operations of some kinds are followed.
enum Kind : unsigned { Any = scalar_registers + vector_registers, Unordered, WritableScalarLoad, KindsEnd = Any + 16 };

struct Scoreboard {
  Scoreboard() {
    for (auto& counter : ages) counter.fill(finished);
  }

  bool merge(const Scoreboard& other) {
    const auto before = ages;
    for (unsigned counter = 0; counter < counter_count; ++counter)
      for (unsigned i = 0; i < KindsEnd; ++i) ages[counter][i] = std::min(ages[counter][i], other.ages[counter][i]);
    return ages != before;
  }

  void issue(Counter counter) {
    for (Age& age : ages[counter]) age += age < oldest;
    ages[counter][Any] = 0;
  }
  void occupy(Counter counter, Registers registers) {
    std::fill(ages[counter].begin() + registers.first, ages[counter].begin() + registers.end, 0);
  }
  void retire(unsigned counter, Age left) {
    for (Age& age : ages[counter]) age = age >= left ? finished : age;
  }
  bool is_pending(unsigned counter, Kind kind) const { return ages[counter][kind] != finished; }

  std::array<std::array<Age, KindsEnd>, counter_count> ages;
};

class WaitInserter {
public:
  WaitInserter(Listing& listing, const Cpu& cpu, const Isa& isa)
      : listing_(listing), cpu_(cpu), isa_(isa), labels_(find_labels(listing)) {}

  void run() {
    follow_paths<Scoreboard>(listing_, labels_, [&](unsigned position, Scoreboard& board) {
      Statement& statement = listing_[position];
      if (statement.control == Control::Label) wait(statement, needs_of_loop(position, board), board);
      if (statement.control != Control::None) return;
      wait(statement, needs_from(position, board), board);
      issue(statement.instruction, board);
    });
  }

private:
  bool is_access(const MachineInstruction& instruction) const {
    return isa_.is(instruction, isa_.smem | isa_.vmem | isa_.lds);
  }

  void add_needs(const MachineInstruction& instruction, const Scoreboard& board, Needs& needs,
                 const RegisterSet* ignored = nullptr) const {
    const auto need = [&](Counter counter, unsigned entry) {
      needs[counter] = std::min(needs[counter], board.ages[counter][entry]);
    };
    const auto need_registers = [&](const MachineOperand& operand, Counter counter) {
      const Registers range = isa_.registers(operand);
      for (unsigned reg = range.first; reg < range.end; ++reg)
        if (!ignored || !(*ignored)[reg]) need(counter, reg);
    };
    for (const MachineOperand& input : instruction.inputs)
      for (const Counter counter : {VmCount, LgkmCount}) need_registers(input, counter);
    // Results that arrive in order may overwrite each other.
    const bool is_in_order =
        isa_.is(instruction, isa_.vmem) && !isa_.is(instruction, isa_.flat) && !board.is_pending(VmCount, Unordered);
    for (const MachineOperand& result : instruction.results)
      for (const Counter counter : {VmCount, LgkmCount, ExpCount})
        if (counter != VmCount || !is_in_order) need_registers(result, counter);
    if (ignored) return;
    // Nothing else orders a vector store after a scalar load of the same memory.
    if (isa_.is(instruction, isa_.vmem) && Isa::is_store(instruction)) need(LgkmCount, WritableScalarLoad);
    if (isa_.is(instruction, isa_.drains_lds | isa_.drains_all)) need(LgkmCount, Any);
    if (isa_.is(instruction, isa_.drains_all)) need(VmCount, Any);
  }

  Needs needs_from(unsigned position, const Scoreboard& board) const {
    Needs needs = no_needs;
    add_needs(listing_[position].instruction, board, needs);
    for (unsigned next = position + 1; needs != no_needs && next <= position + lookahead; ++next) {
      // Looking past a load would delay its start.
      const MachineInstruction& previous = listing_[next - 1].instruction;
      if (listing_[next].control != Control::None || (is_access(previous) && !Isa::is_store(previous))) break;
      add_needs(listing_[next].instruction, board, needs);
    }
    return needs;
  }

  bool starts_loop(unsigned position) const {
    return listing_[position].control == Control::Label && labels_[listing_[position].label].starts_loop();
  }

  /// What a loop would wait for on every turn, though only the first has to.
  Needs needs_of_loop(unsigned first, const Scoreboard& board) const {
    Needs needs = no_needs;
    if (!starts_loop(first) || (!board.is_pending(VmCount, Any) && !board.is_pending(LgkmCount, Any))) return needs;
    unsigned end = first;
    for (unsigned loops = 0; end < labels_[listing_[first].label].last_branch && loops <= most_inner_loops; ++end)
      loops += starts_loop(end);
    const std::span loop(listing_.begin() + first, listing_.begin() + end);
    RegisterSet loaded;
    for (const Statement& statement : loop)
      if (is_access(statement.instruction))
        for (const MachineOperand& result : statement.instruction.results) isa_.registers(result).add_to(loaded);
    // Vector accesses finish in order, so a wait for one of the loop's own serves all that came before the loop.
    Scoreboard own;
    bool is_served = false;
    for (const Statement& statement : loop) {
      Needs of_own = no_needs;
      if (!is_served) add_needs(statement.instruction, own, of_own);
      is_served |= of_own[VmCount] != finished;
      const Age earlier = needs[VmCount];
      add_needs(statement.instruction, board, needs, &loaded);
      if (is_served)
        needs[VmCount] = earlier;
      else
        issue(statement.instruction, own);
    }
    return needs;
  }

  void wait(Statement& statement, const Needs& needs, Scoreboard& board) const {
    statement.wait = {};
    // The greatest counts mean no wait at all.
    const Needs most = {Age(cpu_.generation >= 9 ? 62 : 14), 6, 14};
    for (unsigned counter = 0; counter < counter_count; ++counter) {
      if (needs[counter] == finished) continue;
      // Store data is read so soon that one wait may as well cover all of it.
      const bool drains = counter == ExpCount || board.is_pending(counter, Unordered);
      statement.wait[counter] = drains ? 0 : std::min(needs[counter], most[counter]);
      board.retire(counter, *statement.wait[counter]);
    }
  }

  void issue(const MachineInstruction& instruction, Scoreboard& board) const {
    if (!is_access(instruction)) return;
    for (const Counter counter : {VmCount, LgkmCount}) {
      if (!isa_.is(instruction, counter == VmCount ? isa_.vmem : isa_.smem | isa_.lds | isa_.flat)) continue;
      board.issue(counter);
      for (const MachineOperand& result : instruction.results) board.occupy(counter, isa_.registers(result));
      if (isa_.is(instruction, isa_.smem | isa_.flat)) board.ages[counter][Unordered] = 0;
    }
    if (isa_.is(instruction, isa_.smem) && instruction.reads_state != no_state)
      board.ages[LgkmCount][WritableScalarLoad] = 0;
    if (cpu_.generation == 6 && isa_.is(instruction, isa_.vmem) && Isa::is_store(instruction)) {
      board.issue(ExpCount);
      board.occupy(ExpCount, isa_.registers(Isa::stored_data(instruction)));
    }
  }

  Listing& listing_;
  const Cpu& cpu_;
  const Isa& isa_;
  const std::vector<Label> labels_;
};

} // namespace

void insert_waits(Listing& listing, const Cpu& cpu, const Isa& isa) {
  WaitInserter(listing, cpu, isa).run();
}

} // namespace egc::gcn
