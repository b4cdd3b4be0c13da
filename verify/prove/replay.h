#pragma once

#include "verify/prove/evidence.h"

namespace egc::prove {

/// A claim's terms computed on concrete values, with no solver.
struct Replay {
  std::vector<llvm::APInt> values;  // By term, as in Evidence.
  std::map<TermId, Bytes> memories; // Of each state: the bytes given, and those written since.
};

/// Takes from the evidence only the inputs, the known and the open bits, and the payloads of NaNs. A byte of memory
/// that it does not give is a hash of its address.
Replay replay(const Claim& claim, const Evidence& evidence);

/// Whether a replay gives all the values of a counterexample, with estimates that err in one way or another.
bool is_repeatable(const Claim& claim, Evidence evidence);

} // namespace egc::prove
