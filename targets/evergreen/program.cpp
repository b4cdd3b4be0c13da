#include "targets/evergreen/program.h"

#include "core/error.h"

#include <llvm/ADT/STLExtras.h>

namespace egc::evergreen {

namespace {

/// A loop takes an entry of the stack, and a push one of its quarters. The first push takes two.
constexpr unsigned entry_quarters = 4, max_stack_entries = 255;
/// Beyond this many quarters, redwood's clauses must not use the stack themselves.
constexpr unsigned safe_quarters = 3;
/// An arm of no more than this is not worth a JUMP over it, unless it fetches, has a barrier or branches.
constexpr unsigned short_arm_steps = 3, short_arm_slots = 16;

using Code = std::span<const MachineInstruction>;

/// A store is on its way until a WAIT_ACK. A fetch of memory that is written, a barrier and a fence need one.
bool needs_stores(const MachineInstruction& instruction, const Isa& isa) {
  return isa.is(instruction, isa.waits) ||
         (isa.unit(instruction) == Unit::Fetch && instruction.reads_state != no_state);
}

/// For each block, whether a store may be on its way at the start.
std::vector<bool> find_pending_stores(const MachineFunction& code, const Isa& isa) {
  std::vector<bool> on_entry(code.blocks.size());
  for (bool is_stale = code.blocks.size() > 1; std::exchange(is_stale, false);) {
    BlockId id = 0;
    bool pending = false;
    for (const MachineInstruction& instruction : code.instructions) {
      if (instruction.role == MachineInstruction::Entry) pending = on_entry[id];
      pending = isa.unit(instruction) == Unit::Store || (pending && !needs_stores(instruction, isa));
      if (instruction.role != MachineInstruction::Exit) continue;
      for (const MachineEdge& edge : code.blocks[id].edges) {
        if (!pending || on_entry[edge.target]) continue;
        on_entry[edge.target] = true;
        is_stale |= edge.target <= id;
      }
      ++id;
    }
  }
  return on_entry;
}

class ProgramMaker {
public:
  ProgramMaker(const ir::Function& function, const MachineFunction& code, const Target& target, const Isa& isa)
      : code_(code), isa_(isa), has_erratum_(target.setting("has_push_erratum") != 0), writer_(function, code, isa),
        pending_on_entry_(find_pending_stores(code, isa)), is_header_(code.blocks.size()) {
    for (const auto [id, block] : llvm::enumerate(code.blocks))
      if (!block.edges.empty() && block.edges[0].target <= id) is_header_[block.edges[0].target] = true;
  }

  Program run() && {
    BlockId block = 0;
    for (Code rest = code_.instructions; !rest.empty();) {
      const Code run = first_run(rest);
      rest = rest.subspan(run.size());
      count_rows(run);
      switch (run[0].role) {
      case MachineInstruction::Entry: enter(block); break;
      case MachineInstruction::Exit: leave(block++); break;
      default: add(run);
      }
    }
    if (stack_entries_ > max_stack_entries) throw Error("its branches and loops nest too deeply for the stack");
    return {std::move(steps_), rows_, stack_entries_};
  }

private:
  struct Frame {
    BlockId join;   // Of a branch.
    unsigned start; // The JUMP, ELSE or LOOP_START.
    std::optional<unsigned> loop_break;
  };

  // Clauses and stores

  /// The first group, with those up to the pop if it reads the LDS: they must share a clause.
  Code first_run(Code code) const {
    const auto is_queued = [&](const MachineOperand& operand) { return is_in(operand, isa_.queue); };
    std::size_t length = 0;
    for (std::ptrdiff_t queued = 0; length < code.size(); ++length) {
      if (length > 0 && queued == 0 && !code[length].joins_previous) break;
      if (code[length].role == MachineInstruction::Real)
        queued += llvm::count_if(code[length].results, is_queued) - llvm::count_if(code[length].inputs, is_queued);
    }
    return code.first(length);
  }

  void count_rows(Code run) {
    for (const MachineInstruction& instruction : run)
      for (const MachineOperand& result : instruction.results)
        if (is_in(result, isa_.gpr)) rows_ = std::max(rows_, result.reg / channels + 1);
  }

  ClauseText& clause(ControlStep::Kind kind, bool is_new) {
    if (is_new || !is_open_ || steps_.back().kind != kind)
      steps_.push_back({kind, kind == ControlStep::Alu ? "ALU" : "TEX"});
    is_open_ = true;
    return steps_.back().clause;
  }

  void add(Code run) {
    const MachineInstruction& first = run[0];
    const Unit unit = isa_.unit(first);
    const bool starts_clause = (first.annotation & StartsClause) != 0;
    // The scheduler filled its clauses without the allocator's moves.
    if (unit <= Unit::Alone && !writer_.add_groups(run, clause(ControlStep::Alu, starts_clause)) &&
        !writer_.add_groups(run, clause(ControlStep::Alu, true)))
      throw Error("internal error: no clause holds both an LDS read and its pop");
    if (unit == Unit::Fetch) writer_.add_plain(first, clause(ControlStep::Fetch, starts_clause));
    if (unit == Unit::Store) {
      add_step({.kind = ControlStep::Store, .has_end_flag = isa_.is(first, isa_.end_flag)});
      writer_.print_plain(first, steps_.back().text);
      stores_pending_ = true;
    }
    if (!needs_stores(first, isa_)) return;
    if (std::exchange(stores_pending_, false)) steps_.insert(steps_.end() - is_open_, {ControlStep::Plain, "WAIT_ACK"});
    if (unit != Unit::Alone) return;
    steps_.back().has_barrier = true;
    is_open_ = false;
  }

  // Control flow

  unsigned add_step(ControlStep step) {
    is_open_ = false;
    steps_.push_back(std::move(step));
    return steps_.size() - 1;
  }
  unsigned add_control(std::string name, std::optional<unsigned> target = {}, std::optional<unsigned> pops = {}) {
    return add_step({ControlStep::Plain, std::move(name), target, pops});
  }
  void add_pop() { add_control("POP", steps_.size() + 1, 1); }

  static unsigned quarters(unsigned pushes) { return pushes + (pushes > 0); }
  void reserve_stack(unsigned pushes) {
    stack_entries_ = std::max(stack_entries_, loops_ + llvm::divideCeil(quarters(pushes), entry_quarters));
  }

  /// Has the clause of a test push the lanes' state. False if it takes a step of its own.
  bool push_with_test(std::string name) {
    reserve_stack(pushes_ + 1);
    is_open_ = false;
    const bool is_safe = !has_erratum_ || quarters(pushes_) <= safe_quarters;
    if (is_safe)
      steps_.back().text = std::move(name);
    else
      steps_.insert(steps_.end() - 1, {ControlStep::Plain, "PUSH", steps_.size(), 1});
    return is_safe;
  }

  void enter(BlockId id) {
    stores_pending_ = pending_on_entry_[id];
    if (!frames_.empty() && frames_.back().join == id) {
      if (code_.blocks[id].exit == BlockExit::Else)
        begin_second_arm(code_.blocks[id].edges[1].target);
      else
        end_branch();
    }
    if (!is_header_[id]) return;
    frames_.push_back({no_join, add_control("LOOP_START_DX10")});
    ++loops_;
    reserve_stack(pushes_);
  }

  void leave(BlockId id) {
    const MachineBlock& block = code_.blocks[id];
    if (block.exit == BlockExit::If) {
      push_with_test("ALU_PUSH_BEFORE");
      ++pushes_;
      frames_.push_back({block.edges[1].target, add_control("JUMP")});
    }
    if (block.exit == BlockExit::Repeat && !push_with_test("ALU_BREAK")) {
      add_control("ELSE", steps_.size() + 3, 1);
      frames_.back().loop_break = add_control("LOOP_BREAK");
      add_pop();
    }
    if (!block.edges.empty() && block.edges[0].target <= id) end_loop();
  }

  bool is_short(std::span<const ControlStep> arm) const {
    unsigned slots = 0;
    for (const ControlStep& step : arm) {
      if (step.kind != ControlStep::Store && (step.kind != ControlStep::Alu || step.has_barrier)) return false;
      slots += step.clause.size;
    }
    return arm.size() <= short_arm_steps && slots <= short_arm_slots;
  }

  /// A wave with no lane in the arm that has just ended goes to `target`.
  void aim(unsigned jump, unsigned target, unsigned pops, bool may_drop) {
    if (may_drop && steps_[jump].text == "JUMP") steps_[jump].kind = ControlStep::Dropped;
    steps_[jump].target = target;
    steps_[jump].pops = pops;
  }

  void begin_second_arm(BlockId join) {
    Frame& frame = frames_.back();
    aim(frame.start, steps_.size(), 0, is_short(std::span(steps_).subspan(frame.start + 1)));
    frame = {join, add_control("ELSE")};
  }

  void end_branch() {
    const unsigned start = frames_.pop_back_val().start;
    const bool may_drop = is_short(std::span(steps_).subspan(start + 1));
    if (std::exchange(is_open_, false) && steps_.back().kind == ControlStep::Alu)
      steps_.back().text = "ALU_POP_AFTER";
    else
      add_pop();
    --pushes_;
    aim(start, steps_.size(), 1, may_drop);
  }

  void end_loop() {
    const Frame loop = frames_.pop_back_val();
    const unsigned end = add_control("END_LOOP", loop.start + 1);
    steps_[loop.start].target = end + 1;
    if (loop.loop_break) steps_[*loop.loop_break].target = end;
    --loops_;
  }

  static constexpr BlockId no_join = ~0U;

  const MachineFunction& code_;
  const Isa& isa_;
  const bool has_erratum_;
  ClauseWriter writer_;
  const std::vector<bool> pending_on_entry_;
  std::vector<bool> is_header_;
  std::vector<ControlStep> steps_;
  llvm::SmallVector<Frame> frames_;
  unsigned rows_ = 0, loops_ = 0, pushes_ = 0, stack_entries_ = 0;
  bool is_open_ = false; // The last step is a clause that may still grow.
  bool stores_pending_ = false;
};

} // namespace

Program make_program(const ir::Function& function, const MachineFunction& code, const Target& target, const Isa& isa) {
  return ProgramMaker(function, code, target, isa).run();
}

} // namespace egc::evergreen
