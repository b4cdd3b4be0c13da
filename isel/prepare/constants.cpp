#include "core/concrete.h"
#include "isel/prepare/passes.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

namespace egc {

namespace {

/// Each round sees past one more loop that has been decided, and goes through the whole function.
constexpr unsigned most_rounds = 16;

void fold(Editor& editor, ValueId id) {
  const Operator op = editor[id].op;
  const llvm::ArrayRef<ValueId> operands = editor[id].operands;
  if (op.code < Add || op.code > SExt || (op.code >= UDiv && op.code <= SRem) || editor.resolve(id) != id) return;
  if (const llvm::APInt* condition = editor.constant_of(operands[0]); condition && op.code == Select && op[0] == 1)
    return editor.replace(id, operands[condition->isOne() ? 1 : 2]);
  if (!llvm::all_of(operands, [&](ValueId operand) { return editor.constant_of(operand); })) return;
  llvm::SmallVector<llvm::APInt, 3> values;
  for (const ValueId operand : operands) values.push_back(*editor.constant_of(operand));
  ConcreteDomain domain;
  editor.replace(id, editor.constant(apply_primitive<ConcreteDomain>(domain, op, values)));
}

/// The one successor that a run with defined behaviour can go to, if that is known.
BlockId only_successor(Editor& editor, const ir::Block& block) {
  if (editor[editor.resolve(block.condition)].op.code == Undef) return block.successors.back();
  if (block.exit == ir::Block::Indirect) return no_block;
  const llvm::APInt* value = editor.constant_of(block.condition);
  if (block.exit == ir::Block::Branch) {
    if (value != nullptr) return block.successors[value->isOne() ? 0 : 1];
    return is_dead_end(editor, block.successors[0])   ? block.successors[1]
           : is_dead_end(editor, block.successors[1]) ? block.successors[0]
                                                      : no_block;
  }
  if (value == nullptr) return no_block;
  for (std::size_t i = 0; i < block.cases.size(); ++i)
    if (editor.function.constants[block.cases[i]] == *value) return block.successors[i + 1];
  return block.successors[0];
}

} // namespace

bool is_dead_end(Editor& editor, BlockId id) {
  const auto writes = [&](ValueId value) {
    return editor[value].effect == ir::Effect::Writes || editor[value].is_volatile;
  };
  return editor.block(id).exit == ir::Block::Unreachable && llvm::none_of(editor.block(id).instructions, writes);
}

void fold_constants(Editor& editor) {
  const auto keep_only = [&](BlockId id, llvm::ArrayRef<BlockId> kept) {
    ir::Block& block = editor.block(id);
    llvm::SmallDenseSet<BlockId> done(llvm::from_range, kept);
    for (const BlockId other : block.successors)
      if (done.insert(other).second) editor.detach(id, other);
    block.exit = kept.empty() ? ir::Block::Unreachable : ir::Block::Jump;
    block.successors.assign(kept.begin(), kept.end());
    block.cases.clear();
  };
  bool changed = true;
  for (unsigned round = 0; round < most_rounds && std::exchange(changed, false); ++round) {
    for (BlockId id = 0; id < editor.function.blocks.size(); ++id) {
      const ir::Block& block = editor.block(id);
      // Dropping these at once lets one sweep decide a chain of branches.
      if (id != 0 && block.predecessors.empty()) {
        if (!block.successors.empty()) keep_only(id, {});
        continue;
      }
      if (block.predecessors.size() == 1 && block.predecessors[0] < id)
        for (const ValueId phi : editor.phis(id))
          if (editor.resolve(phi) == phi) editor.replace(phi, editor[phi].operands[0]);
      for (const ValueId value : block.instructions) fold(editor, value);
      const BlockId kept = block.has_condition() ? only_successor(editor, block) : no_block;
      if (kept == no_block) continue;
      keep_only(id, kept);
      changed = true;
    }
    if (changed || editor.has_replaced()) editor.tidy();
  }
}

} // namespace egc
