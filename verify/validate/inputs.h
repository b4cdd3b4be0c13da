#pragma once

#include "verify/run/kernel_arguments.h"
#include "verify/validate/decider.h"

namespace egc::validate {

/// The symbolic arguments of a call and, for a kernel, the grid and one work-item's place in it.
struct Inputs {
  using Extent = std::array<Word, 3>;

  Inputs(const ir::Function& function, WordDomain& words);

  /// Leaves out the calls and launches that the function's signature forbids.
  void assume_allowed(const ir::Function& function, WordDomain& words, Decider& decider) const;
  Word environment(const ir::Function& function, const std::string& intrinsic) const;

  std::vector<Word> arguments;
  Extent groups, group_size, global_size, group, item;
  Word segment, packet; // What a driver gives a kernel.
  unsigned gates = 0;   // The arguments and the grid are below this, and have the same numbers in every circuit.

private:
  Word contents(const ir::Function& function, const run::DispatchLayout& layout, WordDomain& words);
};

} // namespace egc::validate
