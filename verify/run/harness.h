#pragma once

#include "verify/run/simulator.h"

namespace egc::run {

struct Trial;
struct VolatileAccess;

struct CheckOptions {
  unsigned trials = 12;
  RunOptions run;              // Its seed also chooses the inputs.
  bool check_reads = true;     // Off for code that does not keep egc's rules for reads.
  bool whole_volatiles = true; // Off for code that splits small vectors, which LLVM allows.
};

struct Verdict {
  unsigned compared = 0; // Trials on which the IR was well defined.
  std::string failure;   // The first difference or fault, with its inputs. Empty if there was none.

  bool passed() const { return failure.empty() && compared > 0; }
};

/// Runs a function in the interpreter and on a simulator, on seeded edge and random inputs.
///
/// Results and memory must agree, except in poison, stored padding and NaN payloads. The code may write only the bytes
/// that the IR writes, may read only its loads rounded out to their alignment, and must keep volatile accesses.
/// Buffers are only as aligned as the IR promises.
Verdict check_function(const ir::Function& function, const Library& library, Simulator& simulator,
                       const CheckOptions& options = {});

/// The same for one trial: its failure, or nothing. Both let an Unsupported pass, since that is no fault of the code.
std::string check_trial(const Trial& trial, Simulator& simulator, const CheckOptions& options);

/// Throws unless each is in the log in its turn. If `whole`, one that every target can do whole must stay whole.
void check_volatile_accesses(std::span<const VolatileAccess> accesses, std::span<const AccessRecord> log, bool whole);

} // namespace egc::run
