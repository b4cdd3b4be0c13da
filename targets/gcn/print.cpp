#include "targets/gcn/print.h"

#include "isel/assembly.h"
#include "isel/print.h"
#include "targets/gcn/segment.h"
#include "targets/gpu/sections.h"

#include <fmt/format.h>
#include <llvm/Support/MathExtras.h>

namespace egc::gcn {

namespace {

/// As the hardware encodes it: 3 keeps denormals, and 0 flushes them.
struct DenormalModes {
  unsigned of_float, of_others;
  explicit DenormalModes(const ir::Function& kernel)
      : of_float(kernel.float_mode.flushes_float ? 0 : 3), of_others(kernel.float_mode.flushes_others ? 0 : 3) {}
};

void print_resources(const ir::Function& kernel, const Frame& frame, const Cpu& cpu, std::string& out) {
  constexpr unsigned resource1 = 0xb848, resource2 = 0xb84c, scratch_size = 0xb860, sgpr_spills = 4, vgpr_spills = 8;
  constexpr unsigned dx10_clamp = 1 << 21, ieee_mode = 1 << 23;
  const DenormalModes denormals(kernel);
  const Inputs& inputs = frame.received;
  const unsigned group_ids = inputs.enabled >> unsigned(Input::GroupX) & 7;
  const unsigned lds_blocks = llvm::divideCeil(frame.lds_bytes, cpu.generation == 6 ? 256 : 512);
  print_config({{resource1, (frame.vgprs - 1) / 4 | (frame.declared_sgprs(cpu) - 1) / 8 << 6 |
                                denormals.of_float << 16 | denormals.of_others << 18 | dx10_clamp | ieee_mode},
                {resource2, frame.has_scratch() | inputs.user_sgprs() << 1 | group_ids << 7 | inputs.last_item << 11 |
                                lds_blocks << 15},
                {scratch_size, llvm::divideCeil(frame.scratch_bytes, 16) << 12}, // In KiB for a wave.
                {sgpr_spills, frame.spills.scalar},
                {vgpr_spills, frame.spills.vector}},
               out);
}

void print_descriptor(const ir::Function& kernel, const Frame& frame, const Cpu& cpu, std::string& out) {
  const DenormalModes denormals(kernel);
  const Inputs& inputs = frame.received;
  const std::pair<std::string_view, unsigned> fields[] = {
      {"group_segment_fixed_size", frame.lds_bytes},
      {"private_segment_fixed_size", frame.scratch_bytes},
      {"kernarg_size", SegmentLayout(kernel, cpu).bytes},
      {"user_sgpr_count", inputs.user_sgprs()},
      {"user_sgpr_private_segment_buffer", inputs.has(Input::ScratchDescriptor)},
      {"user_sgpr_dispatch_ptr", inputs.has(Input::Packet)},
      {"user_sgpr_queue_ptr", inputs.has(Input::Queue)},
      {"user_sgpr_kernarg_segment_ptr", inputs.has(Input::Segment)},
      {"user_sgpr_dispatch_id", inputs.has(Input::DispatchId)},
      {"user_sgpr_flat_scratch_init", inputs.has(Input::FlatScratch)},
      {"system_sgpr_private_segment_wavefront_offset", inputs.has(Input::WaveOffset)},
      {"system_sgpr_workgroup_id_x", inputs.has(Input::GroupX)},
      {"system_sgpr_workgroup_id_y", inputs.has(Input::GroupY)},
      {"system_sgpr_workgroup_id_z", inputs.has(Input::GroupZ)},
      {"system_vgpr_workitem_id", inputs.last_item},
      {"next_free_vgpr", frame.vgprs},
      {"next_free_sgpr", frame.sgprs},
      {"reserve_vcc", frame.uses_vcc},
      {"reserve_flat_scratch", frame.has_flat_scratch},
      {"float_denorm_mode_32", denormals.of_float},
      {"float_denorm_mode_16_64", denormals.of_others},
      {"dx10_clamp", 1},
      {"ieee_mode", 1}};
  out += fmt::format("\t.section\t.rodata,\"a\",@progbits\n\t.p2align\t6\n\t.amdhsa_kernel {}\n",
                     symbol_name(kernel.name));
  for (const auto& [name, value] : fields) print_to(out, "\t\t.amdhsa_", name, ' ', value, '\n');
  out += "\t.end_amdhsa_kernel\n";
}

} // namespace

void print_kernel(const ir::Function& kernel, const Listing& listing, const Frame& frame, const Cpu& cpu,
                  const Isa& isa, std::string& out) {
  if (!cpu.is_hsa) print_resources(kernel, frame, cpu, out);
  begin_kernel(kernel, out);
  print_prologue(frame, cpu, out);
  print_body(kernel, listing, isa, out);
  end_function(kernel, out);
  if (cpu.is_hsa) print_descriptor(kernel, frame, cpu, out);
}

} // namespace egc::gcn
