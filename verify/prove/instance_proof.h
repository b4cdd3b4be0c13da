#pragma once

#include "verify/prove/instances.h"
#include "verify/prove/verdict.h"

#include <llvm/ADT/APInt.h>

#include <z3++.h>

namespace egc::prove {

constexpr std::string_view sides_differ = "the two sides differ";

/// The lines of a counterexample.
std::string show_values(const Claim& claim, const Instance& instance, llvm::function_ref<llvm::APInt(TermId)> value);

/// Proves a claim at concrete types, or gives a counterexample.
Verdict prove_instance(z3::context& context, const Claim& claim, const Instance& instance, unsigned budget);

/// Whether some input passes the guards.
bool can_apply(z3::context& context, const Claim& claim, const Instance& instance, unsigned budget);

/// A failure's text: what is wrong, and at which types.
std::string fault_at(std::string_view fault, const Claim& claim, const Instance& instance);

} // namespace egc::prove
