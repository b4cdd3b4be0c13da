#pragma once

#include "isel/cost_model.h"

namespace egc {

/// What a function's final code costs, with the copies, spills and waits that no cover shows. Each block counts
/// as often as it is expected to run.
struct CodeCost {
  double cost = 0;
  unsigned instructions = 0;

  /// Of code as it is emitted, since a target may then turn modifiers into operands.
  void add_modifiers(const MachineFunction& code, const CostModel& costs);
  /// Of allocated code.
  void add_instructions(const MachineFunction& code, const CostModel& costs, const RegisterFiles& files);
  /// Takes each instruction that finishing has added or removed as a plain one that runs once.
  void correct(std::string_view assembly, const CostModel& costs);
  /// Of equal costs, the fewer instructions win.
  bool beats(const CodeCost& other) const;
};

} // namespace egc
