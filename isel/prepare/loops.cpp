#include "isel/prepare/loops.h"

#include <llvm/ADT/STLExtras.h>

namespace egc {

namespace {

/// Cooper, Harvey and Kennedy's iteration, which needs one pass where all loops are natural.
std::vector<BlockId> immediate_dominators(const ir::Function& function) {
  std::vector<BlockId> parents(function.blocks.size(), no_block);
  parents[0] = 0;
  for (bool changed = true; std::exchange(changed, false);)
    for (BlockId block = 1; block < parents.size(); ++block) {
      BlockId common = no_block;
      for (BlockId other : function.blocks[block].predecessors) {
        if (parents[other] == no_block) continue;
        while (common != no_block && common != other) {
          BlockId& later = common > other ? common : other;
          later = parents[later];
        }
        common = other;
      }
      changed |= std::exchange(parents[block], common) != common;
    }
  return parents;
}

} // namespace

std::vector<BlockId> reverse_post_order(const ir::Function& function) {
  std::vector<BlockId> order;
  order.reserve(function.blocks.size());
  llvm::SmallVector<bool, 256> seen(function.blocks.size());
  llvm::SmallVector<std::pair<BlockId, std::size_t>, 64> path{{0, function.blocks[0].successors.size()}};
  while (!path.empty()) {
    auto& [block, left] = path.back();
    if (left == 0) {
      order.push_back(block);
      path.pop_back();
    } else if (const BlockId next = function.blocks[block].successors[--left]; !seen[next]) {
      seen[next] = true;
      path.emplace_back(next, function.blocks[next].successors.size());
    }
  }
  std::ranges::reverse(order);
  return order;
}

Loops::Loops(const ir::Function& function)
    : dominators(immediate_dominators(function)), function_(function), loop_of_(function.blocks.size(), no_block),
      outer_(loop_of_), ends_(function.blocks.size()), has_inner_(function.blocks.size()),
      depths_(function.blocks.size()) {
  llvm::SmallVector<BlockId, 32> work;
  for (BlockId header = function.blocks.size(); header-- > 0;) {
    for (const BlockId from : function.blocks[header].predecessors) {
      if (dominators.dominates(header, from))
        work.push_back(from);
      else if (from > header)
        irreducible = from;
    }
    if (!work.empty()) loop_of_[header] = header;
    ends_[header] = header + 1;
    while (!work.empty()) {
      BlockId block = work.back();
      work.pop_back();
      if (loop_of_[block] == no_block) {
        loop_of_[block] = header;
      } else {
        for (block = loop_of_[block]; outer_[block] != no_block;) block = outer_[block];
        if (block == header) continue;
        outer_[block] = header;
        has_inner_[header] = true;
      }
      ends_[header] = std::max(ends_[header], ends_[block]);
      llvm::append_range(work, function.blocks[block].predecessors);
    }
  }
  for (BlockId header = 0; header < function.blocks.size(); ++header)
    if (is_header(header)) depths_[header] = 1 + (outer_[header] == no_block ? 0 : depths_[outer_[header]]);
}

bool Loops::contains(BlockId loop, BlockId block) const {
  BlockId inner = loop_of_[block];
  while (inner != no_block && inner > loop) inner = outer_[inner];
  return inner == loop;
}

/// A topological sort, with a stack of the blocks that are ready for each loop that has been entered.
std::vector<BlockId> Loops::nested_order() const {
  llvm::SmallVector<unsigned, 64> waiting(function_.blocks.size());
  for (BlockId block = 0; block < waiting.size(); ++block)
    for (const BlockId to : function_.blocks[block].successors) waiting[to] += to > block ? 1 : 0;
  std::vector<BlockId> order;
  order.reserve(waiting.size());
  llvm::SmallVector<llvm::SmallVector<BlockId>, 4> ready{{0}};
  while (!ready.empty()) {
    if (ready.back().empty()) {
      ready.pop_back();
      continue;
    }
    const BlockId block = order.emplace_back(ready.back().back());
    ready.back().pop_back();
    if (is_header(block)) ready.emplace_back();
    for (const BlockId to : llvm::reverse(function_.blocks[block].successors))
      if (to > block && --waiting[to] == 0)
        ready[std::min<std::size_t>(depth(to) - (is_header(to) ? 1 : 0), ready.size() - 1)].push_back(to);
  }
  return order;
}

} // namespace egc
