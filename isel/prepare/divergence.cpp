#include "isel/prepare/divergence.h"

#include "isel/prepare/operations.h"
#include "isel/prepare/uses.h"

#include <llvm/ADT/STLExtras.h>

namespace egc {

Divergence::Divergence(const ir::Function& function, const Loops& loops, const Target& target)
    : values(function.body.size(), target.flow_model() == FlowModel::Structured), branches(function.blocks.size()),
      function_(function), loops_(loops), target_(target), left_apart_(function.blocks.size()) {
  if (target.flow_model() == FlowModel::Free) return;
  block_of = find_homes(function);
  for (const ir::Block& block : function.blocks)
    for (const ir::ValueId id : block.instructions) values[id] = values[id] || is_source(function.body[id]);
  sweep();
  if (loops.empty() && loops.irreducible == no_block) return;
  list_uniform_users();
  while (sweep()) {
  }
}

/// False if it found nothing new.
bool Divergence::sweep() {
  bool changed = false;
  for (BlockId id = 0; id < function_.blocks.size(); ++id) {
    const ir::Block& block = function_.blocks[id];
    for (const ir::ValueId value : block.instructions) {
      const ir::Instruction& instruction = function_.body[value];
      if (values[value] ||
          (llvm::none_of(instruction.operands, [&](ir::ValueId operand) { return differs_at(operand, id); }) &&
           (instruction.op.code != Phi || !joins_lanes(id, instruction))))
        continue;
      spread(value);
      changed = true;
    }
    if (block.exit != ir::Block::Branch || branches[id] || !differs_at(block.condition, id)) continue;
    changed = branches[id] = true;
    for (const BlockId to : block.successors)
      for (const BlockId loop : loops_.left(id, to)) left_apart_[loop] = true;
  }
  return changed;
}

void Divergence::list_uniform_users() {
  std::vector<Lists<ir::ValueId>::Entry> uses;
  for (const ir::Block& block : function_.blocks)
    for (const ir::ValueId user : block.instructions)
      if (!values[user])
        for (const ir::ValueId operand : function_.body[user].operands) uses.push_back({operand, user});
  uniform_users_.emplace(values.size(), uses);
}

/// Sweeps alone would take a round for each of the phis that pass a value along.
void Divergence::spread(ir::ValueId first) {
  values[first] = true;
  if (!uniform_users_) return;
  for (llvm::SmallVector<ir::ValueId> work{first}; !work.empty();)
    for (const ir::ValueId user : (*uniform_users_)[work.pop_back_val()]) {
      if (!values[user]) work.push_back(user);
      values[user] = true;
    }
}

bool Divergence::is_source(const ir::Instruction& instruction) const {
  const Opcode code = instruction.op.code;
  if (code == Environment) return target_.is_divergent(function_.environment[instruction.index]);
  if (code == Load) return target_.memory_kind(Access(instruction.op).space).is_per_lane;
  return code >= primitive_count && target_.is_divergent(name_of(target_.library, instruction));
}

bool Divergence::differs_at(ir::ValueId value, BlockId user) const {
  return values[value] ||
         llvm::any_of(loops_.left(block_of[value], user), [&](BlockId loop) { return left_apart_[loop]; });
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
