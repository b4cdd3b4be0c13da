#include "isel/prepare/frequencies.h"
#include "isel/prepare/passes.h"

namespace egc {

namespace {
/// Even a constant is not set before the branch for an edge less likely than this.
constexpr float unlikely = 0.3F;
} // namespace

void split_edges(Editor& editor) {
  const Loops loops(editor.function);
  const Frequencies frequencies(editor.function, loops);
  const BlockId count = editor.function.blocks.size();
  for (BlockId from = 0; from < count; ++from)
    for (unsigned i = 0; editor.block(from).has_condition() && i < editor.block(from).successors.size(); ++i) {
      const BlockId to = editor.block(from).successors[i];
      if (editor.phis(to).empty()) continue;
      const bool is_unlikely =
          to > from && frequencies.probability(from, i) < unlikely && !editor.function.is_for_size();
      editor.origin = editor.block(from).origin;
      if (editor.block(from).exit == ir::Block::Indirect || is_unlikely) editor.split_edge(from, to);
    }
  if (editor.function.blocks.size() != count) editor.settle();
}

} // namespace egc
