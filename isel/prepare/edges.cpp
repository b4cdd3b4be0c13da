#include "isel/prepare/frequencies.h"
#include "isel/prepare/passes.h"

namespace egc {

namespace {

/// Even a constant is not set before the branch for an edge less likely than this.
constexpr float unlikely = 0.3F;

/// Where a phi has just been found equal to a constant, it serves as that constant, and may be in the right register.
void pass_tested_phi(Editor& editor, BlockId from) {
  const ir::Block& block = editor.block(from);
  if (block.exit != ir::Block::Branch) return;
  const ir::Instruction& test = editor[block.condition];
  if ((test.op.code != Eq && test.op.code != Ne) || editor[test.operands[0]].op.code != Phi) return;
  const llvm::APInt* known = editor.constant_of(test.operands[1]);
  const BlockId to = block.successors[test.op.code == Eq ? 0 : 1];
  for (const ValueId phi : editor.phis(to)) {
    ValueId& operand = editor[phi].operands[editor.edge(from, to)];
    const llvm::APInt* passed = editor.constant_of(operand);
    if (known != nullptr && passed != nullptr && known->getBitWidth() == passed->getBitWidth() && *known == *passed)
      operand = test.operands[0];
  }
}

} // namespace

void split_edges(Editor& editor) {
  const Loops& loops = editor.loops();
  const Frequencies frequencies(editor.function, loops);
  const BlockId count = editor.function.blocks.size();
  for (BlockId from = 0; from < count; ++from) pass_tested_phi(editor, from);
  for (BlockId from = 0; from < count; ++from)
    for (unsigned i = 0; editor.block(from).has_condition() && i < editor.block(from).successors.size(); ++i) {
      const BlockId to = editor.block(from).successors[i];
      if (editor.phis(to).empty()) continue;
      const bool is_unlikely =
          to > from && frequencies.probability(from, i) < unlikely && !editor.function.is_for_size();
      editor.origin = editor.block(from).origin;
      if (editor.block(from).exit == ir::Block::Indirect || is_unlikely) editor.split_edge(from, i);
    }
  editor.settle();
}

} // namespace egc
