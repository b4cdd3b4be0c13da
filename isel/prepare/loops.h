#pragma once

#include "isel/flow.h"

namespace egc {

/// The reachable blocks, with a block's first successor as early as can be.
std::vector<BlockId> reverse_post_order(const ir::Function& function);

/// The dominators and natural loops of a function in which only edges that close a cycle lead up. A loop is named by
/// its header.
class Loops {
public:
  explicit Loops(const ir::Function& function);

  /// The innermost loop that holds a block, or `no_block`.
  BlockId loop_of(BlockId block) const { return loop_of_[block]; }
  BlockId outer(BlockId loop) const { return outer_[loop]; }
  unsigned depth(BlockId block) const { return loop_of_[block] == no_block ? 0 : depths_[loop_of_[block]]; }
  bool is_header(BlockId block) const { return loop_of_[block] == block; }
  bool contains(BlockId loop, BlockId block) const;
  /// Whether a block heads a loop that holds no other.
  bool is_innermost(BlockId block) const { return is_header(block) && !has_inner_[block]; }
  /// One past a loop's last block.
  BlockId end(BlockId loop) const { return ends_[loop]; }
  /// An order in which each loop, and each arm of a branch, is contiguous.
  std::vector<BlockId> nested_order() const;

  Dominators dominators;
  BlockId irreducible = no_block; // A block that closes a cycle with two entries.

private:
  const ir::Function& function_;
  std::vector<BlockId> loop_of_, outer_, ends_;
  std::vector<bool> has_inner_;
  std::vector<unsigned> depths_;
};

} // namespace egc
