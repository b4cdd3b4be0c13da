#pragma once

// What the scheduler and the allocator may use. Registers are shared by the waves of a SIMD, so fewer allow more waves.

#include "targets/gcn/cpu.h"
#include "targets/gcn/isa.h"

namespace egc::gcn {

RegisterFiles register_files(const Cpu& cpu, const Isa& isa);
/// The most registers of a file that allow as many waves as `least` do.
unsigned register_budget(LocationId file, unsigned least, const Cpu& cpu, const Isa& isa);
/// Keeps to `vgprs`, some of them for spilled SGPRs, and makes scratch memory as large as the kernel could need.
void limit_registers(const ir::Function& kernel, const MachineFunction& code, unsigned vgprs, const Cpu& cpu,
                     const Isa& isa, RegisterFiles& files);

/// An instruction's own offset reaches this far into scratch memory. Further spills add the SGPR below the descriptor.
constexpr unsigned near_scratch_bytes = 4096;
inline unsigned far_spill_sgpr(const Cpu& cpu) {
  return cpu.scratch_descriptor() - 1;
}

} // namespace egc::gcn
