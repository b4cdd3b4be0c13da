#pragma once

#include "targets/gcn/finish.h"
#include "targets/gcn/inputs.h"

namespace egc::gcn {

/// In words: those of SGPRs lie in the lanes of VGPRs, and those of VGPRs in scratch memory.
struct Spills {
  unsigned scalar, vector;
};

/// All that a dispatch must provide for a kernel.
struct Frame {
  Inputs expected;       // Where the body reads them.
  Inputs received;       // With those for scratch memory, which is only known to be needed after allocation.
  unsigned sgprs, vgprs; // Of the numbered ones.
  bool uses_vcc = false, has_flat_scratch = false;
  unsigned scratch_descriptor = 0; // Its first register.
  unsigned lds_bytes, scratch_bytes;
  Spills spills;

  bool has_scratch() const { return received.has(Input::WaveOffset); }
  /// With the special registers, which take the top of the allocation.
  unsigned declared_sgprs(const Cpu& cpu) const;
};

/// Also moves the scratch descriptor down to the first free SGPRs. Throws if the hardware cannot give what is needed.
Frame make_frame(const ir::Function& kernel, Inputs inputs, Listing& listing, Spills spills, const Cpu& cpu,
                 const Isa& isa);

} // namespace egc::gcn
