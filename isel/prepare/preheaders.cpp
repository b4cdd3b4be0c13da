#include "isel/prepare/funnel.h"
#include "isel/prepare/passes.h"

namespace egc {

void add_preheaders(Editor& editor) {
  const Loops& loops = editor.loops();
  for (BlockId id = 0, count = editor.function.blocks.size(); id < count; ++id) {
    if (!loops.is_header(id)) continue;
    const auto edges = edges_into(editor, id, [&](BlockId from) { return !loops.contains(id, from); });
    if (edges.size() > 1 || editor.block(edges[0].from).exit != ir::Block::Jump) funnel(editor, edges);
  }
  editor.tidy();
}

} // namespace egc
