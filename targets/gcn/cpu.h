#pragma once

#include "isel/target.h"

namespace egc::gcn {

/// One CPU with its features applied.
struct Cpu {
  std::string_view name;
  unsigned generation;                 // 6, 8 or 9, as in GFX6.
  bool fixed_sgpr_count = false;       // An erratum: every kernel must declare 96 SGPRs.
  bool xnack = false;                  // Memory instructions may be replayed after a page fault.
  std::optional<bool> flat_for_global; // Unless a feature settles it, cost decides.
  bool scalarize_global_loads = true;

  /// The first of four SGPRs that are kept for the scratch descriptor. The allocator has those below.
  unsigned scratch_descriptor() const { return fixed_sgpr_count ? 88 : 96; }
  /// The SGPRs that a kernel declares beyond the numbered ones that it uses.
  unsigned extra_sgprs(bool uses_vcc) const { return xnack ? 4 : uses_vcc ? 2 : 0; }
};

constexpr unsigned fixed_sgprs = 96;

/// Throws for an unknown CPU or feature, or a triple other than amdgcn--.
Cpu find_cpu(const TargetOptions& options);

} // namespace egc::gcn
