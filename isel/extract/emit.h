#pragma once

#include "isel/extract/extractor.h"

namespace egc {

/// A cover as machine instructions, with definitions before uses.
MachineFunction emit_cover(const Cover& cover, ValueGraph& graph, CostModel& costs);

} // namespace egc
