#pragma once

#include "verify/backends.h"
#include "verify/run/simulator.h"

namespace egc::validate {

/// docs/validation.md says what each means.
enum class Status : std::uint8_t { Proved, Tested, Refuted, Unsupported };

std::string_view name_of(Status status);

struct Verdict {
  Status status = Status::Proved;
  /// The difference and its inputs, what could not be read, or why there is no proof. For a proof, why it is empty.
  std::string detail;
  std::vector<std::string> assumed; // The `assumed` rules that a proof rests on.
};

/// How the detail begins for a function that is unsupported only because nothing could be checked.
constexpr std::string_view no_defined_input = "no well-defined input was found on which it ends";

struct Options {
  unsigned budget = 10'000'000; // For each question, in Z3's resource units.
  unsigned trials = 12;         // Concrete runs.
  unsigned jobs = 0;            // Functions to validate at once; 0 for one a core.
  run::RunOptions run;
  bool is_own_code = true; // Another compiler may split volatile accesses, and rely on promises that egc does not read.
  bool proves = true;      // If not, what passes the concrete runs is tested.
};

/// Validates the code that a simulator holds for one function. Concrete runs come first, then the proof.
Verdict validate_function(const ir::Function& function, const Target& target, run::Simulator& simulator,
                          const Options& options = {});

/// On a GPU only kernels have. The others are validated as part of them.
bool has_own_code(const TargetedModule& source, unsigned function);

/// A verdict for each function of the module, each on the CPU that its attributes name. One with no code is proved.
std::vector<Verdict> validate_module(const TargetedModule& source, const std::string& assembly,
                                     const Options& options = {});

} // namespace egc::validate
