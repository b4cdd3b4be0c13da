#pragma once

#include "core/concrete.h"
#include "verify/prove/instances.h"
#include "verify/prove/verdict.h"

#include <map>

namespace egc::prove {

using Bytes = std::map<std::uint64_t, std::uint8_t>; // By address.

/// Where a proof failed.
struct Evidence {
  Instance instance;                // Only its variables, if it is ill typed.
  std::vector<llvm::APInt> values;  // Of a counterexample, by term. Those of memory states mean nothing.
  std::map<TermId, Bytes> memories; // What the accesses find in each input that is a memory state.
  Estimates estimates = Estimates::Nearest;

  /// Otherwise the solver gave up.
  bool refutes() const { return instance.terms.empty() || !values.empty(); }
};

constexpr std::string_view sides_differ = "the two sides differ";

inline Verdict failure(std::string_view fault, Evidence evidence) {
  return {Status::Failed, std::string(fault), std::make_shared<const Evidence>(std::move(evidence))};
}

/// The values of all terms, as Evidence holds them.
inline std::vector<llvm::APInt> values_of(const Claim& claim, llvm::function_ref<llvm::APInt(TermId)> value) {
  std::vector<llvm::APInt> values;
  for (TermId id = 0; id < claim.terms.size(); ++id)
    values.push_back(claim.terms[id].is_state() ? llvm::APInt() : value(id));
  return values;
}

inline bool is_refutation(const Verdict& verdict) {
  return verdict.evidence && verdict.evidence->refutes();
}

} // namespace egc::prove
