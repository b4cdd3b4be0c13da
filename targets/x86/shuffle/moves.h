#pragma once

// The steps that the search tries for some picks. None need be right: the search works out what each would require.

#include "targets/x86/cpu.h"
#include "targets/x86/shuffle/step.h"

#include <llvm/ADT/SmallVector.h>

namespace egc::x86 {

struct Move {
  Step step;
  /// It leads to a plan in the end, though what it leaves to do looks no simpler.
  bool is_sure = false;
};
using Moves = llvm::SmallVector<Move, 64>;

/// How hard some picks look. The search follows a step at any price only if that leaves it easier problems.
unsigned difficulty(const Picks& picks);
/// That of words of one source, when a half of the result wants three from one half and one from the other.
constexpr unsigned tangled_words = 12;

/// What a plan for them may cost. It only orders the search.
unsigned guess_cost(const Picks& picks, const Cpu& cpu);

/// Steps that a plan may end in, or if asked only those that may be the whole of it. An Or's picks say which operand
/// supplies each byte.
Moves last_steps(const Picks& wanted, const Cpu& cpu, bool alone);

/// Steps that may stand in for their operands, of which the picks read sources `x` and `y`. These may be the same.
Moves first_steps(const Picks& wanted, unsigned x, unsigned y, const Cpu& cpu);

/// The binary steps that have no immediate to choose.
const Moves& fixed_steps();

/// Packs four fields of two bits.
constexpr unsigned order_of(unsigned first, unsigned second, unsigned third, unsigned fourth) {
  return first | second << 2 | third << 4 | fourth << 6;
}
constexpr unsigned same_order = order_of(0, 1, 2, 3);

} // namespace egc::x86
