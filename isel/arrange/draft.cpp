#include "isel/arrange/draft.h"

namespace egc {

ir::Function outline(const Drafts& blocks) {
  ir::Function function;
  function.blocks.resize(blocks.size());
  for (BlockId id = 0; id < blocks.size(); ++id)
    for (const MachineEdge& edge : blocks[id].edges) {
      function.blocks[id].successors.push_back(edge.target);
      function.blocks[edge.target].predecessors.push_back(id);
    }
  return function;
}

void renumber(Drafts& blocks, std::span<const BlockId> order) {
  std::vector<BlockId> numbers(blocks.size());
  for (BlockId i = 0; i < order.size(); ++i) numbers[order[i]] = i;
  Drafts kept;
  kept.reserve(order.size());
  for (const BlockId id : order)
    for (MachineEdge& edge : kept.emplace_back(std::move(blocks[id])).edges) edge.target = numbers[edge.target];
  blocks = std::move(kept);
}

} // namespace egc
