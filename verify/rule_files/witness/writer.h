#pragma once

#include "verify/rule_files/witness/term.h"
#include "verify/run/random.h"

namespace egc::witness {

struct Heading {
  std::string_view work_item; // In a kernel, the intrinsic that numbers them.
  bool flushes_denormals = false;

  bool is_kernel() const { return !work_item.empty(); }
};

/// A function of LLVM IR that returns a value or, in a kernel, stores it. Where the IR has several ways to say a term,
/// one is taken at random. Throws an Error for a term that it has no way to say.
std::string write_function(const Library& library, const Term& result, Heading heading, run::Random& random);

} // namespace egc::witness
