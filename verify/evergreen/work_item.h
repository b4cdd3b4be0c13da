#pragma once

#include "rules/evaluator.h"
#include "verify/evergreen/listing.h"

#include <deque>

namespace egc::evergreen {

/// What the lanes of a wave do together: a control-flow instruction, or one group or fetch of its clause.
struct Step {
  const Control& control;
  const AluGroup* group = nullptr;
  const Instruction* fetch = nullptr;
};

/// The steps of a checked kernel, up to its end.
std::vector<Step> steps_of(const Kernel& kernel);

/// One work-item's registers, as concrete values or as terms.
///
/// Beyond a Domain, `Machine` has `at`, `log`, `overlap` and `require`, as a SymbolicMachine has.
template <Domain Machine>
class WorkItem {
public:
  using Value = typename Machine::Value;

  /// `inputs` are the dwords of constant buffer 0.
  WorkItem(const Library& library, Machine& machine, std::span<const Value> inputs, const std::array<Value, 3>& item,
           const std::array<Value, 3>& group)
      : library_(library), machine_(machine), inputs_(inputs), registers_(2 * channels) {
    std::ranges::copy(item, registers_.begin());
    std::ranges::copy(group, registers_.begin() + channels);
  }

  void run(const Step& step) {
    if (step.group)
      run_group(step);
    else if (step.fetch)
      run_fetch(step);
    else if (step.control.kind == Control::Store)
      run_store(step);
    else if (step.control.kind == Control::WaitAck)
      unacknowledged_.clear();
  }

private:
  void run_group(const Step& step) {
    const std::vector<Instruction>& instructions = step.group->instructions;
    llvm::SmallVector<Value, group_slots> results;
    for (const Instruction& instruction : instructions) results.push_back(execute(instruction, step));
    const std::vector<unsigned> slots = assign_slots(*step.group);
    for (unsigned i = 0; i < results.size(); ++i) {
      write(instructions[i].results[0], results[i]);
      previous_[slots[i]] = results[i];
    }
  }

  void run_fetch(const Step& step) {
    write(step.fetch->results[0], execute(*step.fetch, step));
    for (const std::size_t store : unacknowledged_) {
      const Value overlaps = machine_.overlap(machine_.log()[store], machine_.log().back());
      machine_.require(machine_.binary(Eq, overlaps, machine_.constant(llvm::APInt(1, 0))),
                       "it reads a store that no WAIT_ACK has waited for");
    }
  }

  void run_store(const Step& step) {
    std::size_t access = machine_.log().size();
    write(step.control.store.results[0], execute(step.control.store, step));
    while (access < machine_.log().size()) unacknowledged_.push_back(access++);
  }

  Value execute(const Instruction& instruction, const Step& step) {
    machine_.at(instruction.text);
    llvm::SmallVector<Value, 4> operands;
    for (const Operand& input : instruction.inputs) operands.push_back(read(input, step));
    return apply_operation<Machine>(library_, machine_, instruction.op, operands)[0];
  }

  Value read(const Operand& operand, const Step& step) {
    switch (operand.kind) {
    case Operand::State: return Machine::state();
    case Operand::Constant: return input(step.control.windows[operand.window].first_row * channels + operand.index);
    case Operand::Literal: return machine_.constant(llvm::APInt(32, step.group->literals[operand.index]));
    case Operand::Number: return machine_.constant(llvm::APInt(32, operand.index));
    case Operand::PreviousVector: return previous_[operand.index];
    case Operand::PreviousScalar: return previous_[trans_slot];
    case Operand::Queue: return pop();
    case Operand::Register: break;
    }
    llvm::SmallVector<Value, channels> words;
    for (unsigned i = 0; i < operand.count; ++i) {
      std::optional<Value>& word = register_at(operand.index + i);
      if (!word) word = machine_.junk(32);
      words.push_back(*word);
    }
    return join_lanes<Machine>(machine_, words);
  }

  std::optional<Value>& register_at(std::size_t number) {
    if (number >= registers_.size()) registers_.resize(number + channels);
    return registers_[number];
  }

  Value pop() {
    const Value value = queue_.front();
    queue_.pop_front();
    return value;
  }

  Value input(std::size_t dword) const {
    if (dword >= inputs_.size()) throw Error("it reads past the kernel's arguments");
    return inputs_[dword];
  }

  void write(const Operand& operand, const Value& value) {
    if (operand.kind == Operand::Queue) queue_.push_back(value);
    for (unsigned i = 0; operand.kind == Operand::Register && i < operand.count; ++i)
      register_at(operand.index + i) = machine_.slice(value, 32 * i, 32);
  }

  const Library& library_;
  Machine& machine_;
  std::span<const Value> inputs_;
  std::vector<std::optional<Value>> registers_; // Junk until written.
  std::array<Value, group_slots> previous_ = {Machine::state(), Machine::state(), Machine::state(), Machine::state(),
                                              Machine::state()};
  std::deque<Value> queue_;
  std::vector<std::size_t> unacknowledged_;
};

} // namespace egc::evergreen
