#include "isel/prepare/divergence.h"

#include <llvm/ADT/STLExtras.h>

namespace egc {

Divergence::Divergence(const ir::Function& function, const Loops& loops, const Target& target)
    : values(function.body.size()), branches(function.blocks.size()), block_of(function.body.size(), no_block),
      function_(function), loops_(loops), target_(target), left_apart_(function.blocks.size()) {
  const FlowModel model = target.flow_model();
  for (BlockId block = 0; block < function.blocks.size(); ++block)
    for (const ir::ValueId id : function.blocks[block].instructions) {
      block_of[id] = block;
      values[id] = model == FlowModel::Structured || (model == FlowModel::Masked && is_source(function.body[id]));
    }
  for (bool changed = model != FlowModel::Free; std::exchange(changed, false);)
    for (BlockId id = 0; id < function.blocks.size(); ++id) {
      const ir::Block& block = function.blocks[id];
      for (const ir::ValueId value : block.instructions) {
        const ir::Instruction& instruction = function.body[value];
        if (values[value]) continue;
        values[value] =
            llvm::any_of(instruction.operands, [&](ir::ValueId operand) { return differs_at(operand, id); }) ||
            (instruction.op.code == Phi && joins_lanes(id, instruction));
        changed |= values[value];
      }
      if (block.exit != ir::Block::Branch || branches[id] || !differs_at(block.condition, id)) continue;
      changed = branches[id] = true;
      for (const BlockId to : block.successors)
        for (BlockId loop = loops.loop_of(id); loop != no_block && !loops.contains(loop, to); loop = loops.outer(loop))
          left_apart_[loop] = true;
    }
}

bool Divergence::is_source(const ir::Instruction& instruction) const {
  const Opcode code = instruction.op.code;
  if (code == Environment) return target_.is_divergent(function_.environment[instruction.index]);
  if (code == Load) return target_.memory_kind(Access(instruction.op).space).is_per_lane;
  return code >= primitive_count && target_.is_divergent(target_.library[target_.library.operations[code].name]);
}

bool Divergence::differs_at(ir::ValueId value, BlockId user) const {
  if (values[value]) return true;
  for (BlockId loop = loops_.loop_of(block_of[value]); loop != no_block && !loops_.contains(loop, user);
       loop = loops_.outer(loop))
    if (left_apart_[loop]) return true;
  return false;
}

/// Whether a phi takes different operands in different lanes.
bool Divergence::joins_lanes(BlockId block, const ir::Instruction& phi) const {
  const BlockId head = loops_.dominators.parent(block);
  if (!branches[head] || loops_.is_header(block)) return false;
  // A register that all lanes share may hold the one value of a lone arm, since the other lanes ignore it.
  const auto& predecessors = function_.blocks[block].predecessors;
  if (predecessors.size() != 2 || !llvm::is_contained(predecessors, head)) return true;
  return function_.body[phi.operands[predecessors[0] == head ? 0 : 1]].op.code != Undef ||
         !target_.library.locations[target_.phi_place(phi.type, true).location].uniform;
}

} // namespace egc
