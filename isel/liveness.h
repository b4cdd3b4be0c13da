#pragma once

#include "isel/lists.h"
#include "isel/machine.h"

namespace egc {

/// Each block's instructions, from its Entry to its Exit.
std::vector<std::span<MachineInstruction>> code_by_block(MachineFunction& function);

struct Incoming {
  BlockId block;
  unsigned edge; // Among that block's.
};
/// The edges into each block, in the order of their sources.
Lists<Incoming> incoming_edges(const MachineFunction& function);

/// A number of words for each file.
using Pressure = std::array<unsigned, max_locations>;

/// Which words pass from block to block.
class Liveness {
public:
  explicit Liveness(const MachineFunction& function);

  /// In ascending order, without the block's own parameters.
  std::span<const Word> live_in(BlockId block) const { return live_in_[block]; }
  /// Visits what an edge's target needs of its source.
  void for_each_live(const MachineEdge& edge, auto visit) const {
    for (const Word word : live_in_[edge.target]) visit(word);
    for (const Word word : edge.arguments)
      if (word != no_word) visit(word);
  }
  /// May visit a word more than once.
  void for_each_live_out(BlockId block, auto visit) const {
    for (const MachineEdge& edge : function_.blocks[block].edges) for_each_live(edge, visit);
  }
  /// The most words that are live at once in each block.
  std::vector<Pressure> peaks() const;

private:
  const MachineFunction& function_;
  Lists<Word> live_in_;
};

} // namespace egc
