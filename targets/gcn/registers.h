#pragma once

// What the scheduler and the allocator may use. Registers are shared by the waves of a SIMD, so fewer allow more waves.

#include "targets/gcn/cpu.h"
#include "targets/gcn/isa.h"

namespace egc::gcn {

RegisterFiles register_files(const Cpu& cpu, const Isa& isa);
/// The most registers of a file that allow as many waves as `least` do.
unsigned register_budget(LocationId file, unsigned least, const Cpu& cpu, const Isa& isa);
/// Keeps to the VGPRs that the group size allows, some of them for spilled SGPRs, and sizes scratch memory.
void limit_registers(const ir::Function& kernel, const MachineFunction& code, const Cpu& cpu, const Isa& isa,
                     RegisterFiles& files);

/// An instruction's own offset reaches this far into scratch memory. Further spills add the SGPR below the descriptor.
constexpr unsigned near_scratch_bytes = 4096;
inline unsigned far_spill_sgpr(const Cpu& cpu) {
  return cpu.scratch_descriptor() - 1;
}

} // namespace egc::gcn
