#include "targets/gcn/registers.h"

#include "core/ir/kernel.h"
#include "isel/description.h"
#include "isel/liveness.h"
#include "targets/gpu/layout.h"

#include <llvm/Support/MathExtras.h>

namespace egc::gcn {

namespace {

constexpr unsigned most_waves = 10, vgpr_granule = 4;
/// In copies.
constexpr float lost_wave_cost = 2.5F;
/// Nearly all of a lane's scratch memory.
constexpr unsigned most_scratch_words = 32000;

void set_size(RegisterFile& file, unsigned size) {
  file.kind = RegisterFile::Ordinary;
  file.order = first_registers(size);
  file.count = std::max(file.count, size);
}

void set_memory(RegisterFile& file, unsigned size) {
  file = {.kind = RegisterFile::Ordinary, .count = size};
}

/// Beside vcc and the other special ones.
unsigned sgprs_for(unsigned waves, const Cpu& cpu) {
  const unsigned declared = llvm::alignDown((cpu.generation == 6 ? 512 : 800) / waves, 8);
  return std::min(declared - cpu.extra_sgprs(true), cpu.scratch_descriptor());
}

/// The most VGPRs with which the kernel's largest group still fits one compute unit.
unsigned max_vgprs(const ir::Function& kernel) {
  constexpr unsigned lanes_in_unit = 4 * 64;
  return llvm::alignDown(vector_registers / llvm::divideCeil(kernel.kernel->largest_group(), lanes_in_unit),
                         vgpr_granule);
}

} // namespace

unsigned register_budget(LocationId file, unsigned least, const Cpu& cpu, const Isa& isa) {
  if (file == isa.sgpr && cpu.fixed_sgpr_count) return cpu.scratch_descriptor();
  unsigned budget = 0;
  for (unsigned waves = cpu.fixed_sgpr_count ? 800 / fixed_sgprs : most_waves; waves > 0; --waves) {
    budget = file == isa.sgpr ? sgprs_for(waves, cpu) : llvm::alignDown(vector_registers / waves, vgpr_granule);
    if (budget >= least) break;
  }
  return budget;
}

RegisterFiles register_files(const Cpu& cpu, const Isa& isa) {
  RegisterFiles files;
  files[isa.sgpr] = {.count = scalar_registers, .spill_file = isa.lanes};
  files[isa.vgpr] = {.spill_file = isa.scratch};
  set_size(files[isa.sgpr], cpu.scratch_descriptor());
  set_size(files[isa.vgpr], vector_registers);
  for (const LocationId file : {isa.sgpr, isa.vgpr}) {
    files[file].comfortable = register_budget(file, 0, cpu, isa);
    files[file].excess_cost = lost_wave_cost;
    // A block has at least two instructions, so nothing is parked while the registers could hold it.
    files[file].parks_after = files[file].order.size() / 2;
  }
  files[isa.scc] = {.kind = RegisterFile::Flags, .order = {0}, .count = 1, .spill_file = isa.sgpr};
  files[isa.mask].order = {vcc};
  return files;
}

void limit_registers(const ir::Function& kernel, const MachineFunction& code, const Cpu& cpu, const Isa& isa,
                     RegisterFiles& files) {
  // A parallel copy may need two spare places.
  constexpr unsigned spares = 2;
  Pressure peak{};
  const Liveness liveness(code, files);
  for (const Pressure& of_block : liveness.peaks()) raise_peak(peak, of_block);
  for (const Word word : liveness.parked()) ++peak[code.words[word].file];
  for (const LocationId file : {isa.sgpr, isa.vgpr})
    files[file].comfortable = register_budget(file, peak[file], cpu, isa);
  // On an edge, a word and the parameter that takes it may each have a place.
  const unsigned copies = code.blocks.size() > 1 ? 2 : 1;
  const unsigned scalars = copies * (peak[isa.sgpr] + peak[isa.scc] + spares);
  const unsigned vgprs = max_vgprs(kernel);
  const unsigned holders = std::min<unsigned>(llvm::divideCeil(scalars, wave_lanes), vgprs / 2);
  set_memory(files[isa.lanes], std::min(scalars, holders * wave_lanes));
  set_size(files[isa.vgpr], vgprs - holders);
  // In a memory that is large and nearly full, a free place would take long to find.
  const unsigned slack = peak[isa.vgpr] > near_scratch_bytes / 4 ? 2 : copies;
  const unsigned places = std::min(slack * (peak[isa.vgpr] + spares), most_scratch_words);
  set_memory(files[isa.scratch], places);
  if (lay_out_stack(kernel).bytes + 4 * places > near_scratch_bytes) set_size(files[isa.sgpr], far_spill_sgpr(cpu));
}

} // namespace egc::gcn
