#pragma once

#include "isel/target.h"

namespace egc::gcn {

/// One CPU with its features applied.
struct Cpu {
  std::string_view name, processor;    // As in tahiti and gfx600.
  unsigned generation;                 // 6, 8 or 9, as in GFX6.
  bool fixed_sgpr_count = false;       // An erratum: every kernel must declare 96 SGPRs.
  bool xnack = false;                  // Memory instructions may be replayed after a page fault.
  std::optional<bool> flat_for_global; // Unless a feature settles it, cost decides.
  bool scalarize_global_loads = true;
  bool states_xnack = false; // A feature settled it, so the code may not run in the other mode.
  bool is_hsa = false;

  /// Whether a descriptor may serve a uniform address. GFX9's global instructions do all that it could.
  bool has_buffers() const { return generation < 8 || !flat_for_global.value_or(generation >= 9); }
  unsigned lds_bytes() const { return generation == 6 ? 1 << 15 : 1 << 16; }

  /// The first of four SGPRs that stand for the scratch descriptor, until `make_frame` moves it.
  /// The allocator has those below. A fixed count must also hold vcc and flat_scratch.
  unsigned scratch_descriptor() const { return fixed_sgpr_count ? 84 : 96; }
  /// The SGPRs that a kernel declares beyond the numbered ones that it uses.
  unsigned extra_sgprs(bool uses_vcc) const { return xnack ? 4 : uses_vcc ? 2 : 0; }
};

constexpr unsigned fixed_sgprs = 96;

/// Throws for a triple other than amdgcn-- and amdgcn-amd-amdhsa.
bool is_hsa(const TargetOptions& options);
/// Throws for an unknown CPU or feature too.
Cpu find_cpu(const TargetOptions& options);

} // namespace egc::gcn
