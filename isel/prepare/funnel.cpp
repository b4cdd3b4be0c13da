#include "isel/prepare/funnel.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

namespace egc {

llvm::SmallVector<BlockId, 2> funnel(Editor& editor, std::span<const Edge> edges) {
  llvm::SmallSetVector<BlockId, 4> sources, targets;
  llvm::SmallDenseSet<std::pair<BlockId, BlockId>, 8> is_led;
  for (const Edge& edge : edges) {
    sources.insert(edge.from);
    targets.insert(edge.to);
    is_led.insert({edge.from, edge.to});
  }
  editor.origin = editor.block(sources[0]).origin;
  llvm::SmallVector<BlockId, 2> added{editor.add_block()};
  const BlockId mouth = added[0];
  editor.block(mouth).predecessors.assign(sources.begin(), sources.end());
  const auto leads_all = [&](BlockId from) {
    return llvm::all_of(editor.block(from).successors, [&](BlockId to) { return is_led.contains({from, to}); });
  };

  /// Whether a run that came through the funnel was bound for a target.
  const auto selector = [&](BlockId target) {
    llvm::SmallVector<ValueId, 4> operands;
    for (const BlockId from : sources) {
      const ir::Block& block = editor.block(from);
      const bool is_bound = is_led.contains({from, target});
      if (is_bound && block.exit == ir::Block::Branch && leads_all(from))
        operands.push_back(block.successors[0] == target ? block.condition : editor.negation(from, block.condition));
      else
        operands.push_back(editor.constant({1, is_bound}));
    }
    return editor.phi(mouth, condition_type, operands);
  };

  // For each target, the values that its phis get from the funnel.
  llvm::SmallVector<llvm::SmallVector<ValueId, 4>, 2> passed(targets.size());
  for (const auto [target, values] : llvm::zip(targets, passed)) {
    for (const ValueId phi : editor.phis(target)) {
      const ir::Type type = editor[phi].type;
      values.push_back(
          editor.phi(mouth, type, llvm::SmallVector<ValueId, 4>(sources.size(), editor.undefined(type.bits()))));
    }
    for (const auto [index, from] : llvm::enumerate(sources))
      if (is_led.contains({from, target}))
        for (const auto [phi, operand] : llvm::zip(values, editor.detach(from, target)))
          editor[phi].operands[index] = operand;
  }

  if (targets.size() == 1) editor.jump(mouth, targets[0]);
  for (std::size_t i = 0; i + 1 < targets.size(); ++i) {
    const BlockId rest = i + 2 == targets.size() ? targets.back() : added.emplace_back(editor.add_block());
    editor.branch(added[i], selector(targets[i]), targets[i], rest);
  }
  for (const auto [target, values] : llvm::zip(targets, passed)) editor.extend_phis(target, values);

  for (const BlockId from : sources) {
    ir::Block& block = editor.block(from);
    if (leads_all(from)) {
      block.exit = ir::Block::Jump;
      block.successors = {mouth};
    } else {
      *llvm::find_if(block.successors, [&](BlockId to) { return is_led.contains({from, to}); }) = mouth;
    }
  }
  return added;
}

} // namespace egc
