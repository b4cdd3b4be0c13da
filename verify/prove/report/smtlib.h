#pragma once

#include "verify/prove/verdict.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace egc::prove {

/// Runs a proof, and writes the queries that its verdict rests on to STEM-1.smt2, STEM-2.smt2… in standard SMT-LIB.
/// Those are all that Z3 found impossible and, for a counterexample, the one that gave it.
Verdict prove_and_write(const std::string& stem, const std::string& title, llvm::function_ref<Verdict()> prove);

} // namespace egc::prove
