#pragma once

#include "isel/schedule/blocks.h"

namespace egc {

/// Which instructions must precede which: a word's definition its uses, a state's writer its readers, and those the
/// writer of the next state. Entry and Exit have only such edges too. No edge is listed twice.
class Dependences {
public:
  /// Where it can be, the old word of a succession is also read before the next one is defined.
  explicit Dependences(const LoneBlock& block);

  std::span<const InstructionId> predecessors(InstructionId id) const { return predecessors_[id]; }
  std::span<const InstructionId> successors(InstructionId id) const { return successors_[id]; }
  InstructionId definition(Word word) const { return definitions_[word]; }
  /// There is no instruction for no_state, nor for the state on entry unless Entry writes it.
  InstructionId writer(StateId state) const { return state == no_state ? no_instruction : writers_[state]; }

  using Edges = llvm::SmallVector<Lists<InstructionId>::Entry, 64>; // From each key to a predecessor.
  /// They must be new, and close no cycle.
  void add(Edges edges);

  Sketch code;

private:
  void index(std::span<Lists<InstructionId>::Entry> edges);
  void order_successions(std::span<const Succession> successions, Edges& edges) const;

  Lists<InstructionId> predecessors_, successors_;
  llvm::SmallVector<InstructionId, 24> definitions_;
  llvm::SmallVector<InstructionId, 4> writers_;
};

/// An order that keeps few words live: the effects in turn, each just after what it needs, the deepest operand first.
/// The readers of a flag follow its producer at once where they can. Entry is first and Exit last. Those in `first` are
/// reached, in turn, before anything else.
std::vector<InstructionId> low_pressure_order(const Dependences& dependences, const RegisterFiles& files,
                                              std::span<const InstructionId> first = {});

} // namespace egc
