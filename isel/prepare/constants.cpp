#include "core/concrete.h"
#include "isel/prepare/passes.h"

#include <llvm/ADT/STLExtras.h>

namespace egc {

namespace {

void fold(Editor& editor, ValueId id) {
  const Operator op = editor[id].op;
  if (editor.resolve(id) != id || op.code < Add || op.code > SExt || (op.code >= UDiv && op.code <= SRem)) return;
  const auto operands = editor[id].operands;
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
  for (bool changed = true; std::exchange(changed, false); editor.tidy())
    for (BlockId id = 0; id < editor.function.blocks.size(); ++id) {
      ir::Block& block = editor.block(id);
      for (const ValueId value : block.instructions) fold(editor, value);
      const BlockId kept = block.has_condition() ? only_successor(editor, block) : no_block;
      if (kept == no_block) continue;
      for (const BlockId other : std::exchange(block.successors, {kept}))
        if (other != kept && llvm::is_contained(editor.block(other).predecessors, id)) editor.detach(id, other);
      block.exit = ir::Block::Jump;
      block.cases.clear();
      changed = true;
    }
}

} // namespace egc
