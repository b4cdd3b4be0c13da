#pragma once

#include "isel/flow.h"

namespace egc {

/// The reachable blocks, with a block's first successor as early as can be.
std::vector<BlockId> reverse_post_order(const ir::Function& function);
/// The reachable blocks, in an order in which each loop, and each arm of a branch, is contiguous.
std::vector<BlockId> nested_order(const ir::Function& function);

/// The dominators and natural loops of a function in which only edges that close a cycle lead up. A loop is named by
/// its header.
class Loops {
public:
  explicit Loops(const ir::Function& function);

  bool empty() const { return count_ == 0; }
  /// The innermost loop that holds a block, or `no_block`.
  BlockId loop_of(BlockId block) const { return entries_[block].loop; }
  BlockId outer(BlockId loop) const { return entries_[loop].outer; }
  unsigned depth(BlockId block) const { return entries_[block].depth; }
  bool is_header(BlockId block) const { return loop_of(block) == block; }
  bool contains(BlockId loop, BlockId block) const {
    return entries_[block].rank - entries_[loop].rank < entries_[loop].loops;
  }
  /// The loops that hold one block and not another, innermost first.
  llvm::SmallVector<BlockId, 4> left(BlockId from, BlockId to) const {
    llvm::SmallVector<BlockId, 4> found;
    for (BlockId loop = loop_of(from); loop != no_block && !contains(loop, to); loop = outer(loop))
      found.push_back(loop);
    return found;
  }
  /// Whether a block heads a loop that holds no other.
  bool is_innermost(BlockId block) const { return entries_[block].loops == 1; }
  /// One past a loop's last block.
  BlockId end(BlockId loop) const { return entries_[loop].end; }

  Dominators dominators;
  BlockId irreducible = no_block; // A block that closes a cycle with two entries.

private:
  class Graph;
  struct Entry {
    BlockId loop = no_block;
    unsigned depth = 0;
    unsigned rank = 0; // Of its loop, in a preorder of the loops that counts from 1.
    // These are for headers.
    BlockId outer = no_block, end = 0;
    unsigned loops = 0; // Itself and those within it.
  };

  friend std::vector<BlockId> nested_order(const ir::Function& function);
  explicit Loops(const Graph& graph);
  void find_dominators(const Graph& graph);
  void find_loops(const Graph& graph);
  void rank_loops();

  std::vector<Entry> entries_;
  unsigned count_ = 0;
};

} // namespace egc
