#include "isel/arrange/draft.h"

namespace egc {

Drafts take_apart(MachineFunction& code) {
  Drafts blocks(code.blocks.size());
  BlockId id = 0;
  for (MachineInstruction& instruction : code.instructions) {
    if (has_text(instruction))
      blocks[id].code.push_back(std::move(instruction));
    else if (instruction.role == MachineInstruction::Exit)
      blocks[id++].last = std::move(instruction);
  }
  for (id = 0; id < blocks.size(); ++id) static_cast<MachineBlock&>(blocks[id]) = std::move(code.blocks[id]);
  return blocks;
}

void put_together(Drafts& blocks, MachineFunction& code) {
  code.instructions.resize(1);
  code.blocks.clear();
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
  std::vector<BlockId> numbers(blocks.size());
  for (BlockId i = 0; i < order.size(); ++i) numbers[order[i]] = i;
  Drafts kept;
  kept.reserve(order.size());
  for (const BlockId id : order)
    for (MachineEdge& edge : kept.emplace_back(std::move(blocks[id])).edges) edge.target = numbers[edge.target];
  blocks = std::move(kept);
}

} // namespace egc
