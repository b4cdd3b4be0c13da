#pragma once

// Where each lane goes. The stack nests the same way on every run, so that follows from the listing alone.

#include "targets/evergreen/listing.h"

namespace egc::evergreen {

/// The control-flow instructions that a lane runs after one.
struct Route {
  unsigned next = 0;
  std::optional<unsigned> if_false; // After a clause whose test has taken it out.
};

/// A route for each instruction up to the end. Throws an Error unless pushes and loops nest, fit the declared stack,
/// and a wave that skips code arrives where its lanes are waiting, with the stack as they would leave it.
std::vector<Route> follow_flow(const Kernel& kernel, bool has_push_erratum = false);

/// What the lanes of a wave do together: a control-flow instruction, or one group or fetch of its clause.
struct Step {
  const Control& control;
  const AluGroup* group = nullptr;
  const Instruction* fetch = nullptr;
  Route route; // In steps. One past the last is the end.
};

/// The steps of a checked kernel, up to its end.
std::vector<Step> steps_of(const Kernel& kernel);

} // namespace egc::evergreen
