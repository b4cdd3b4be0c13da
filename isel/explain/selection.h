#pragma once

#include "core/ir/reader.h"
#include "isel/extract/extractor.h"
#include "isel/saturate/trace.h"

namespace egc {

/// What the tools see of one function, once its instructions are chosen.
struct Selection {
  const ir::Module& module;
  unsigned number;
  const ir::Function& function; // As prepared.
  const ValueGraph& graph;
  CostModel& costs;
  const Trace& trace;
  const Cover* cover; // Null if the function failed before it had one.
};

} // namespace egc
