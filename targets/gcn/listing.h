#pragma once

#include "targets/gcn/isa.h"

#include <memory>

namespace egc::gcn {

/// The counters of unfinished memory operations.
enum Counter : std::uint8_t { VmCount, ExpCount, LgkmCount };
constexpr unsigned counter_count = 3;

/// Each condition stands beside its opposite.
enum class Control : std::uint8_t {
  None,
  Label,
  End,
  Jump,
  IfScc0,
  IfScc1,
  IfVccZero,
  IfVccNonZero,
  IfExecZero,
  IfExecNonZero
};

/// Bounds any look along a chain of jumps, which may be a cycle.
constexpr unsigned most_jumps = 16;

/// A statement's part in control flow.
struct Mark {
  Control control = Control::None;
  unsigned label = 0; // Its own, or its target's.

  bool is_branch() const { return control >= Control::Jump; }
  bool falls_through() const { return control != Control::End && control != Control::Jump; }
};

/// An allocated instruction, a label or a branch, and what must stand before it.
struct Statement : Mark {
  explicit Statement(MachineInstruction instruction) : instruction(std::move(instruction)) {}
  explicit Statement(Control control, unsigned label = 0) : Mark{control, label} {}

  MachineInstruction instruction{.role = MachineInstruction::Exit}; // Real only if there is no `control`.
  std::array<std::optional<std::uint8_t>, counter_count> wait{};    // s_waitcnt, until no more than these are left.
  std::uint8_t idle = 0;                                            // Wait states of s_nop.

  bool waits() const { return wait[VmCount] || wait[ExpCount] || wait[LgkmCount]; }
};
using Listing = std::vector<Statement>;

inline MachineOperand in_registers(LocationId location, unsigned reg, unsigned count = 1) {
  MachineOperand operand{.kind = MachineOperand::Registers, .location = location, .reg = int(reg)};
  operand.words.assign(count, no_word);
  return operand;
}

inline MachineOperand fixed_at(LocationId location, std::int16_t reg, unsigned count = 1) {
  MachineOperand operand = in_registers(location, reg, count);
  operand.fixed = reg;
  return operand;
}

inline MachineInstruction copy(FormId form, MachineOperand to, MachineOperand from) {
  return {.form = form, .inputs = {std::move(from)}, .results = {std::move(to)}};
}

struct Label {
  unsigned position = 0, last_branch = 0; // The latter is a position too, or 0 if no branch leads here.

  bool starts_loop() const { return last_branch > position; }
};

/// By their numbers.
template <std::derived_from<Mark> Item>
std::vector<Label> find_labels(const std::vector<Item>& items) {
  std::vector<Label> labels;
  for (unsigned position = 0; position < items.size(); ++position) {
    const Mark& mark = items[position];
    if (mark.control != Control::Label && !mark.is_branch()) continue;
    if (mark.label >= labels.size()) labels.resize(mark.label + 1);
    (mark.is_branch() ? labels[mark.label].last_branch : labels[mark.label].position) = position;
  }
  return labels;
}

/// Calls `step(position, state)` for each statement, with a state that covers every path to it, and so more than once
/// in a loop. `State::merge` takes in another path's state, and returns whether that added anything.
/// A label's step sees only the path from the statement before it.
template <class State>
void follow_paths(const Listing& listing, std::span<const Label> labels, auto step) {
  std::vector<std::unique_ptr<State>> at_label(labels.size());
  State state;
  const auto arrive = [&](unsigned label) {
    if (at_label[label]) return at_label[label]->merge(state);
    at_label[label] = std::make_unique<State>(state);
    return true;
  };
  // Each outermost loop is gone through until it is settled, and all else once.
  unsigned loop_start = 0, loop_end = 0;
  bool is_stale = false;
  for (unsigned position = 0; position < listing.size(); ++position) {
    const Statement& statement = listing[position];
    step(position, state);
    if (statement.control == Control::Label) {
      arrive(statement.label);
      state = *at_label[statement.label];
      if (position > loop_end) loop_start = position;
      loop_end = std::max(loop_end, labels[statement.label].last_branch);
      if (position > loop_end) at_label[statement.label].reset();
    } else if (statement.is_branch()) {
      is_stale |= arrive(statement.label) && labels[statement.label].position < position;
    }
    if (position == loop_end && std::exchange(is_stale, false)) {
      position = loop_start;
      state = *at_label[listing[position].label];
    } else if (!statement.falls_through()) {
      state = {};
    }
  }
}

} // namespace egc::gcn
