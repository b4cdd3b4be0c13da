#pragma once

#include "isel/target.h"
#include "verify/run/random.h"

namespace egc::witness {

/// A CPU, and the kind of function to compile for it.
struct Cpu {
  const Target& target;
  std::vector<unsigned> pointer_bits; // By address space.
  std::string_view work_item;         // The intrinsic that numbers a kernel's work-items; empty if it runs functions.
};

/// A function of LLVM IR that has a rule's pattern, at types and with operands that meet its conditions, all chosen at
/// random. Other rules may still come first, or cost less. Nothing if this try found none.
std::optional<std::string> derive(const Rule& rule, const Cpu& cpu, run::Random& random);

} // namespace egc::witness
