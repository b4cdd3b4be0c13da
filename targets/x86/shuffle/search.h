#pragma once

#include "targets/x86/cpu.h"
#include "targets/x86/shuffle/step.h"

#include <vector>

namespace egc::x86 {

/// What decides the copies that a plan needs, since most instructions overwrite an operand.
enum class Use : std::uint8_t {
  Spare,     // It may be overwritten.
  AtResult,  // So too, and it is in the register where the result is wanted.
  Elsewhere, // So too, but the result is wanted in another register.
  Live,
  InMemory,
  Constant,
  // It is a scalar of 4 or 8 bytes that can enter its register with the rest cleared.
  Dword,
  Quadword,
};
using Uses = std::array<Use, max_sources>;

struct Plan {
  struct Node {
    Step step;
    std::uint16_t x = 0, y = 0; // Earlier nodes.
    Picks picks;                // What it holds, of the sources.
  };
  std::vector<Node> nodes; // The last is the result.
  unsigned cost = 0;
  unsigned cleared = 0; // The set of the scalar sources of which it reads the zeros.
};

/// The cheapest plan that a search of limited length finds. It depends only on the arguments.
Plan find_plan(const Picks& wanted, const Uses& uses, const Cpu& cpu);

} // namespace egc::x86
