#pragma once

#include "isel/target.h"
#include "targets/evergreen/clause.h"

namespace egc::evergreen {

/// One control-flow instruction, with its clause if it has one.
struct ControlStep {
  enum Kind : std::uint8_t { Alu, Fetch, Store, Plain, Dropped };
  Kind kind = Plain;
  std::string text;                     // A store's whole text, and otherwise the mnemonic.
  std::optional<unsigned> target, pops; // The target is the index of a step.
  ClauseText clause;
  bool has_end_flag = false, has_barrier = false;
};

struct Program {
  std::vector<ControlStep> steps;
  unsigned rows = 0, stack_entries = 0;
};

/// The control flow of a scheduled and allocated kernel, without its end.
Program make_program(const ir::Function& function, const MachineFunction& code, const Target& target, const Isa& isa);

} // namespace egc::evergreen
