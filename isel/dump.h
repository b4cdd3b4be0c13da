#pragma once

#include "isel/extract/extractor.h"
#include "isel/saturate/trace.h"

namespace egc {

/// "%CLASS", or a constant's value.
std::string describe_class(const ValueGraph& graph, ClassId id);
/// `NAME<PARAMETERS>`
std::string describe_operator(const Library& library, const Operator& op);
/// A node as `NAME<PARAMETERS> OPERANDS`, with the operands as `name` gives them, or else as `describe_class` does.
std::string describe_node(const ValueGraph& graph, NodeId id, llvm::function_ref<std::string(ClassId)> name = {});

/// Each class with its nodes and the rules that made them, and the rules that merged it from others.
std::string describe_graph(const ValueGraph& graph, const Trace& trace);

/// One line with the numbers of nodes and rewrites, and the rules that added most nodes.
std::string describe_work(const ValueGraph& graph, const Trace& trace);

/// "%CLASS@LOCATION", or the run of an instruction.
std::string describe_slot(const ValueGraph& graph, const Demand& demand);
/// The node that an option runs, or else its kind.
std::string describe_way(const ValueGraph& graph, const Way& way);
/// Each slot of a cover with its option and that option's cost.
std::string describe_cover(const ValueGraph& graph, const Cover& cover);

} // namespace egc
