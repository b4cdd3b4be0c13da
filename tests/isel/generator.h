#pragma once

#include "tests/isel/toy_machine.h"

namespace egc::test {

enum class Flow : std::uint8_t {
  None,
  Any,   // Branches anywhere, into loops too.
  Lanes, // Nested If, Else, Repeat and Branch. Only vector values depend on the lane.
};

/// Fills a program with about `length` random instructions.
void generate(ToyProgram& program, unsigned seed, unsigned length, Flow flow);

} // namespace egc::test
