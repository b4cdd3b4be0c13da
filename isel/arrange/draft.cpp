#include "isel/arrange/draft.h"

#include "isel/liveness.h"
#include "isel/permute.h"

namespace egc {

Drafts take_apart(MachineFunction& code) {
  Drafts blocks;
  blocks.reserve(2 * code.blocks.size()); // Shared tails add some.
  for (const std::span<MachineInstruction> run : code_by_block(code)) {
    Draft& block = blocks.emplace_back();
    static_cast<MachineBlock&>(block) = std::move(code.blocks[blocks.size() - 1]);
    block.code.reserve(run.size() - 2);
    for (MachineInstruction& instruction : run)
      if (has_text(instruction)) block.code.push_back(std::move(instruction));
    block.last = std::move(run.back());
  }
  return blocks;
}

void put_together(Drafts& blocks, MachineFunction& code) {
  code.instructions.resize(1);
  code.blocks.clear();
  code.blocks.reserve(blocks.size());
  for (Draft& block : blocks) {
    if (!code.blocks.empty()) code.instructions.push_back({.role = MachineInstruction::Entry});
    llvm::move(block.code, std::back_inserter(code.instructions));
    code.instructions.push_back(std::move(block.last));
    code.blocks.push_back(std::move(static_cast<MachineBlock&>(block)));
  }
}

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
  std::vector<BlockId> numbers(blocks.size(), dropped);
  for (BlockId i = 0; i < order.size(); ++i) numbers[order[i]] = i;

  for (const BlockId id : order)
    for (MachineEdge& edge : blocks[id].edges) edge.target = numbers[edge.target];
  keep_in_order(blocks, numbers, order.size());
}

} // namespace egc
