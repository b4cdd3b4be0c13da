#pragma once

#include "tests/gcn/kernels.h"

namespace egc::test {

/// Each operation that has instructions of its own, on a float type whose conditions have the type `condition`.
void add_float_operations(Kernels& kernels, const std::string& type, const std::string& condition = "i1");
/// Signs on operands and clamps on results.
void add_float_modifiers(Kernels& kernels, const std::string& type);
void add_float_conversions(Kernels& kernels);
/// Products and sums, in functions that flush denormals.
Kernels flushing_kernels();

} // namespace egc::test
