#pragma once

#include "isel/liveness.h"
#include "isel/schedule/sketch.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace egc {

/// A word, and one that is meant to take over its register, such as a loop's counter and its next value.
struct Succession {
  Word old, next;
};

/// One block as a function of its own, so that scheduling it takes no time for the others' words and states.
/// Its Entry also defines the words that it takes from other blocks, and its Exit reads those that it leaves them.
struct LoneBlock {
  MachineFunction code;
  std::span<MachineInstruction> home; // Where it came from. Empty if `code` is the whole function.
  Pressure passing{};                 // The live words that it does not touch.
  bool is_in_loop = false;
  std::vector<Succession> successions;
  llvm::SmallVector<Word, 16> outer_words; // The function's numbers for its own.
  llvm::SmallVector<StateId, 4> outer_states;
  std::vector<InstructionId> order; // For a scheduler to fill in.
};

/// Takes each block's instructions out of a function in turn. The visitor reunites the block, or moves it away to do
/// that later.
void for_each_lone_block(MachineFunction& function, const RegisterFiles& files,
                         llvm::function_ref<void(LoneBlock&)> visit);
/// Puts them back, in the block's order. It must have gained no word.
void reunite(LoneBlock& block, MachineFunction& function);

} // namespace egc
