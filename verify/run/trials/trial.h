#pragma once

#include "verify/run/interpreter/interpreter.h"

namespace egc::run {

struct VolatileAccess : AccessRecord {
  unsigned alignment = 1;
};

/// Inputs on which a function is well defined, and what the IR does with them.
struct Trial {
  Launch launch;
  Memory before, after;
  Interpretation expected;
  /// Its `uses` mark the IR's loads, rounded out to their alignment, and the bytes that code may write back unchanged.
  Memory readable;
  std::vector<VolatileAccess> volatile_accesses;

  /// Records an access of the IR in `readable` and `volatile_accesses`.
  void note(const IrAccess& access);
  /// Leaves open the words of memory and the results that change when stack slots and local variables move.
  void open_layout(const Library& library, std::uint64_t max_steps);
};

} // namespace egc::run
