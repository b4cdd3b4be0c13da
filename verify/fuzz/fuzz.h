#pragma once

#include "verify/backends.h"
#include "verify/fuzz/generator.h"

namespace egc::fuzz {

/// One CPU for each kind of code that egc writes.
std::span<const TargetOptions> all_cpus();

/// The one of those that has a name, or an Error.
const TargetOptions& cpu_named(std::string_view name);

/// What egc compiles for a CPU, and its simulator runs.
Vocabulary vocabulary_for(const TargetOptions& cpu);

struct Checks {
  unsigned trials = 3; // Inputs to run on. With none, the code is only compiled and assembled.
  unsigned budget = 0; // For each question of a proof. With none, no proof is tried.
  unsigned level = 2;
  bool natively = false; // x86-64 code also runs on this processor.
};

struct Outcome {
  enum Kind : std::uint8_t {
    Proved,
    Tested,    // Concrete runs agreed.
    Unchecked, // It compiled and passed the compiler's checkers, but no run was made or none was well defined.
    Refused,   // With an error that names a limit, or a construct that the target lacks.
    Failed     // Wrong code, code that the validator cannot read, or any other error.
  };
  Kind kind = Failed;
  std::string detail;
};

/// Compiles a module with the checkers on, assembles it, and checks its first function against the IR.
Outcome try_module(const std::string& ir, const TargetOptions& cpu, const Checks& checks);

/// Whether a compile's error is one that users are meant to see.
bool is_refusal(std::string_view error);

/// What `try_program` gives for a program that was undefined on every input drawn. That is no fault of the compiler.
constexpr std::string_view no_trial = "no input was well defined";

/// For a module that egc must compile: the failure, or nothing.
std::string try_program(const std::string& ir, const TargetOptions& cpu, unsigned trials, unsigned level = 2,
                        unsigned budget = 0);

/// A failure's first line without its place, numbers and quotations, so that those of one cause tend to be equal.
std::string kind_of(std::string_view failure);

} // namespace egc::fuzz
