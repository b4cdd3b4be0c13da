#pragma once

#include "targets/gcn/segment.h"

namespace egc::gcn {

/// An instruction whose value lies at a fixed place in the argument segment, or the next part of such a value.
struct SegmentRead {
  ir::ValueId instruction;
  unsigned offset, bits;
  std::optional<unsigned> group_size_axis; // If it is the size of a group.
};

/// The sizes and apertures, and the loads from `byref` and implicit arguments. Without HSA there is no dispatch packet,
/// so loads from it are sent to the segment's header; this throws for those that have no counterpart there.
std::vector<SegmentRead> find_segment_reads(const ir::Function& kernel, const SegmentLayout& layout, const Cpu& cpu);

} // namespace egc::gcn
