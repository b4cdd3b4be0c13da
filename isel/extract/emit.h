#pragma once

#include "isel/extract/extractor.h"

namespace egc {

/// A cover as machine instructions, with definitions before uses. Their notes, if wanted, name their slots.
MachineFunction emit_cover(const Cover& cover, ValueGraph& graph, CostModel& costs, bool with_notes = false);

} // namespace egc
