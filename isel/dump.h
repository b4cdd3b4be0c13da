#pragma once

#include "isel/extract/extractor.h"

namespace egc {

/// A node as `NAME<PARAMETERS> OPERANDS`, with constants in place of their classes.
std::string describe_node(const ValueGraph& graph, NodeId id);

/// Each class with its nodes and, where explanations were recorded, the rules that put them there.
std::string describe_graph(const ValueGraph& graph, const egraph::Explanations& explanations);

/// One line with the numbers of nodes and rewrites, and the rules that fired most.
std::string describe_work(const ValueGraph& graph, std::span<const Rewrite> rewrites);

/// Each slot of a cover with its option and that option's cost.
std::string describe_cover(const ValueGraph& graph, const Cover& cover);

} // namespace egc
