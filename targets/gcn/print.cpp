#include "core/error.h"
#include "isel/assembly.h"
#include "targets/gcn/abi.h"
#include "targets/gcn/finish.h"

#include <llvm/Support/MathExtras.h>

#include <bit>

namespace egc::gcn {

namespace {

struct RegisterCounts {
  unsigned scalar, vector;
};

RegisterCounts count_registers(const Listing& listing, const EnabledIds& ids, const Cpu& cpu, const Isa& isa) {
  RegisterCounts counts{user_sgprs + std::popcount(ids.groups), ids.last_item + 1};
  bool uses_vcc = false;
  auto count = [&](const MachineOperand& operand) {
    const Registers range = isa.registers(operand);
    if (!range.is_scalar())
      counts.vector = std::max(counts.vector, range.end - scalar_registers);
    else if (range.first < vcc)
      counts.scalar = std::max(counts.scalar, range.end);
    else
      uses_vcc |= range.first < m0;
  };
  for (const Statement& statement : listing) {
    std::ranges::for_each(statement.instruction.inputs, count);
    std::ranges::for_each(statement.instruction.results, count);
  }
  counts.scalar = cpu.fixed_sgpr_count ? fixed_sgprs : counts.scalar + cpu.extra_sgprs(uses_vcc);
  return counts;
}

/// The register and value pairs from which a driver sets up the dispatch.
void print_config(const ir::Function& kernel, const Listing& listing, unsigned spilled, const Cpu& cpu, const Isa& isa,
                  std::string& out) {
  constexpr unsigned resource1 = 0xb848, resource2 = 0xb84c, scratch_size = 0xb860, sgpr_spills = 4, vgpr_spills = 8;
  constexpr unsigned keep_denormals = 0xf0 << 12, dx10_clamp = 1 << 21, ieee_mode = 1 << 23;
  const EnabledIds ids = enabled_ids(kernel);
  const RegisterCounts counts = count_registers(listing, ids, cpu, isa);
  const std::pair<unsigned, unsigned> entries[] = {
      {resource1, (counts.vector - 1) / 4 | (counts.scalar - 1) / 8 << 6 | keep_denormals | dx10_clamp | ieee_mode},
      {resource2, (spilled != 0) | user_sgprs << 1 | ids.groups << 7 | ids.last_item << 11},
      {scratch_size, llvm::divideCeil(spilled, 4) << 12}, // In KiB for a wave.
      {sgpr_spills, 0},
      {vgpr_spills, spilled}};
  out += "\t.section\t.AMDGPU.config,\"\",@progbits\n";
  for (const auto& [key, value] : entries) out += fmt::format("\t.long\t{}\n\t.long\t{}\n", key, value);
}

/// The loader supplies the base of scratch memory, and the hardware this wave's offset, after the group ids.
void print_scratch_descriptor(const ir::Function& kernel, const Cpu& cpu, std::string& out) {
  // Each lane gets words of its own, interleaved by 64. The fields for that differ between generations.
  const unsigned format = cpu.generation == 6 ? 0xe8f000 : cpu.generation == 8 ? 0xe80000 : 0xe00000;
  const unsigned first = cpu.scratch_descriptor();
  out += fmt::format("\ts_mov_b32 s{0}, SCRATCH_RSRC_DWORD0\n\ts_mov_b32 s{1}, SCRATCH_RSRC_DWORD1\n"
                     "\ts_mov_b32 s{2}, -1\n\ts_mov_b32 s{3}, {4:#x}\n"
                     "\ts_add_u32 s{0}, s{0}, s{5}\n\ts_addc_u32 s{1}, s{1}, 0\n",
                     first, first + 1, first + 2, first + 3, format,
                     user_sgprs + std::popcount(enabled_ids(kernel).groups));
}

} // namespace

void print_kernel(const ir::Function& kernel, unsigned number, const Listing& listing, unsigned spilled, const Cpu& cpu,
                  const Isa& isa, std::string& out) {
  constexpr unsigned log2_code_alignment = 8;
  print_config(kernel, listing, spilled, cpu, isa, out);
  out += "\t.text\n";
  begin_symbol(kernel, log2_code_alignment, out);
  if (spilled != 0) print_scratch_descriptor(kernel, cpu, out);
  print_body(listing, number, isa, out);
  end_symbol(kernel, number, out);
}

} // namespace egc::gcn
