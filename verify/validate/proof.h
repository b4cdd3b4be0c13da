#pragma once

#include "verify/run/harness.h"
#include "verify/validate/decider.h"

#include <set>

namespace egc::validate {

/// A function's IR, and the code that claims to be its translation.
struct Translation {
  const ir::Function& function;
  const Target& target;
  run::Simulator& simulator;
  run::CheckOptions options;
};

struct Proof {
  enum Kind : std::uint8_t { Proved, Unfinished, Refuted };
  Kind kind = Proved;
  std::string detail;                 // What is left open, or the replayed difference.
  std::set<std::string_view> assumed; // The names of the `assumed` rules that it rests on.
};

/// Proves that the code refines the IR. It is refuted only by an example that fails when run concretely.
Proof prove_translation(const Translation& translation, AnswerCache& cache, unsigned budget);

/// Has a solver find an input on which the IR is well defined, and runs it: Proved if the run agrees, Refuted if not.
/// Nothing, if there is no such input on which its loops soon end.
std::optional<Proof> run_any_defined_input(const Translation& translation, AnswerCache& cache, unsigned budget);

bool has_no_defined_input(const Translation& translation, AnswerCache& cache, unsigned budget);

/// For loops that no run gets out of: whether both sides have done the same after so many iterations of each.
constexpr unsigned first_iterations = 3;
Proof prove_first_iterations(const Translation& translation, AnswerCache& cache, unsigned budget);

} // namespace egc::validate
