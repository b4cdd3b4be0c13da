#pragma once

#include "isel/prepare/editor.h"

namespace egc {

struct Edge {
  BlockId from, to;
};

/// Those from the predecessors that pass a test.
std::vector<Edge> edges_into(Editor& editor, BlockId to, auto is_wanted) {
  std::vector<Edge> edges;
  for (const BlockId from : editor.block(to).predecessors)
    if (is_wanted(from)) edges.push_back({from, to});
  return edges;
}

/// Leads edges to one new block, from which branches lead on to their targets in the order in which the edges first
/// name them. Gives that block, then the others that it adds. Only phis are kept right: a value that reached a target
/// by dominating it must dominate all the edges.
llvm::SmallVector<BlockId, 2> funnel(Editor& editor, std::span<const Edge> edges);

} // namespace egc
