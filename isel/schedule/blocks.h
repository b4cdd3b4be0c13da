#pragma once

#include "isel/liveness.h"

namespace egc {

/// A word, and one that is meant to take over its register, such as a loop's counter and its next value.
struct Succession {
  Word old, next;
};

/// One block as a function of its own, so that scheduling it takes no time for the others' words and states.
/// Its Entry also defines the words that it takes from other blocks, and its Exit reads those that it leaves them.
struct LoneBlock {
  MachineFunction code;
  Pressure passing{}; // The live words that it does not touch.
  bool is_in_loop = false;
  std::vector<Succession> successions;
  std::vector<Word> outer_words; // The function's numbers for its own.
  std::vector<StateId> outer_states;
};

/// Takes the instructions out of a function.
std::vector<LoneBlock> isolate_blocks(MachineFunction& function);
/// Puts them back. The blocks must have gained no word.
void reunite_blocks(std::span<LoneBlock> blocks, MachineFunction& function);

} // namespace egc
