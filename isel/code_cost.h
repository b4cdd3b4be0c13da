#pragma once

#include "isel/cost_model.h"

namespace egc {

/// What a function's final code costs, with the copies, spills and waits that no cover shows.
struct CodeCost {
  double cost = 0;
  unsigned instructions = 0;

  /// Of allocated code, with each block weighted by its frequency.
  static CodeCost of(const MachineFunction& code, const CostModel& costs);
  /// Takes each instruction that finishing has added or removed as a plain one that runs once.
  void correct(std::string_view assembly, const CostModel& costs);
  /// Of equal costs, the fewer instructions win.
  bool beats(const CodeCost& other) const;
};

} // namespace egc
