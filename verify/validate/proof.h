#pragma once

#include "verify/run/harness.h"
#include "verify/validate/decider.h"

namespace egc::validate {

/// A function's IR, and the code that claims to be its translation.
struct Translation {
  const ir::Function& function;
  const Library& library;
  run::Simulator& simulator;
  run::CheckOptions options;
};

struct Proof {
  enum Kind : std::uint8_t { Proved, Unfinished, Refuted };
  Kind kind = Proved;
  std::string detail; // What is left open, or the replayed difference.
};

/// Proves that the code refines the IR. It is refuted only by an example that fails when run concretely.
Proof prove_translation(const Translation& translation, AnswerCache& cache, unsigned budget);

/// Has Z3 find an input on which the IR is well defined, and runs it: Proved if the run agrees, Refuted if not.
/// Nothing, if there is no such input.
std::optional<Proof> run_any_defined_input(const Translation& translation, AnswerCache& cache, unsigned budget);

} // namespace egc::validate
