#include "targets/gcn/frame.h"

#include "core/error.h"
#include "core/ir/kernel.h"
#include "targets/gpu/layout.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace egc::gcn {

namespace {

/// The size of a wave's scratch memory has 13 bits, in KiB.
constexpr std::uint64_t max_scratch_bytes = 8191 * 1024 / 64;
constexpr unsigned flat_scratch_sgprs = 6;

void for_each_operand(Listing& listing, auto visit) {
  for (Statement& statement : listing) {
    std::ranges::for_each(statement.instruction.inputs, visit);
    std::ranges::for_each(statement.instruction.results, visit);
  }
}

void add_scratch_inputs(Frame& frame, const Cpu& cpu) {
  frame.received.enable(Input::WaveOffset);
  if (cpu.is_hsa) frame.received.enable(Input::ScratchDescriptor);
  if (cpu.is_hsa && frame.has_flat_scratch) frame.received.enable(Input::FlatScratch);
  frame.scratch_descriptor = llvm::alignTo(std::max(frame.sgprs, frame.received.first_register(Input::End)), 4);
  frame.sgprs = frame.scratch_descriptor + 4;
}

/// The loader supplies the base of scratch memory, and the hardware this wave's offset.
void print_scratch_descriptor(const Frame& frame, const Cpu& cpu, std::string& out) {
  const unsigned first = frame.scratch_descriptor, base = cpu.is_hsa ? 0 : first;
  if (cpu.is_hsa) {
    out += fmt::format("\ts_mov_b64 s[{}:{}], s[2:3]\n", first + 2, first + 3);
  } else {
    // Each lane gets words of its own, interleaved by 64. The fields for that differ between generations.
    const unsigned format = cpu.generation == 6 ? 0xe8f000 : cpu.generation == 8 ? 0xe80000 : 0xe00000;
    out += fmt::format("\ts_mov_b32 s{}, SCRATCH_RSRC_DWORD0\n\ts_mov_b32 s{}, SCRATCH_RSRC_DWORD1\n"
                       "\ts_mov_b32 s{}, -1\n\ts_mov_b32 s{}, {:#x}\n",
                       first, first + 1, first + 2, first + 3, format);
  }
  out += fmt::format("\ts_add_u32 s{}, s{}, s{}\n\ts_addc_u32 s{}, s{}, 0\n", first, base,
                     frame.received.first_register(Input::WaveOffset), first + 1, base + 1);
}

/// On GFX9 it is this wave's address. Before, it is a lane's size, and the wave's offset in units of 256 bytes.
void print_flat_scratch(const Frame& frame, const Cpu& cpu, std::string& out) {
  const unsigned start = frame.received.first_register(Input::FlatScratch);
  const unsigned offset = frame.received.first_register(Input::WaveOffset);
  if (cpu.generation >= 9 && cpu.is_hsa)
    out += fmt::format("\ts_add_u32 flat_scratch_lo, s{}, s{}\n\ts_addc_u32 flat_scratch_hi, s{}, 0\n", start, offset,
                       start + 1);
  else if (cpu.generation >= 9)
    out += fmt::format("\ts_mov_b32 flat_scratch_lo, s{}\n\ts_and_b32 flat_scratch_hi, s{}, 0xffff\n",
                       frame.scratch_descriptor, frame.scratch_descriptor + 1);
  else if (cpu.is_hsa)
    out += fmt::format("\ts_mov_b32 flat_scratch_lo, s{1}\n\ts_add_u32 s{0}, s{0}, s{2}\n"
                       "\ts_lshr_b32 flat_scratch_hi, s{0}, 8\n",
                       start, start + 1, offset);
  else
    out += fmt::format("\ts_mov_b32 flat_scratch_lo, {}\n\ts_lshr_b32 flat_scratch_hi, s{}, 8\n",
                       llvm::alignTo(frame.scratch_bytes, 16), offset);
}

void print_input(Input input, const Frame& frame, std::string& out) {
  const unsigned to = frame.expected.first_register(input), from = frame.received.first_register(input);
  if (input >= Input::LocalAperture)
    out += fmt::format("\ts_mov_b64 s[{}:{}], src_{}_base\n", to, to + 1,
                       input == Input::LocalAperture ? "shared" : "private");
  else if (to != from && words_of(input) == 1)
    out += fmt::format("\ts_mov_b32 s{}, s{}\n", to, from);
  else if (to != from)
    out += fmt::format("\ts_mov_b64 s[{}:{}], s[{}:{}]\n", to, to + 1, from, from + 1);
}

} // namespace

unsigned Frame::declared_sgprs(const Cpu& cpu) const {
  const unsigned needed = sgprs + (has_flat_scratch ? flat_scratch_sgprs : cpu.extra_sgprs(uses_vcc));
  return cpu.fixed_sgpr_count ? std::max(needed, fixed_sgprs) : needed;
}

Frame make_frame(const ir::Function& kernel, Inputs inputs, Listing& listing, Spills spills, const Cpu& cpu,
                 const Isa& isa) {
  const std::uint64_t lds_bytes = lay_out_local(kernel).bytes, stack_bytes = lay_out_stack(kernel).bytes;
  if (lds_bytes > cpu.lds_bytes())
    throw Error("the local variables take {} bytes, and {} has {}", lds_bytes, cpu.name, cpu.lds_bytes());
  if (stack_bytes + 4 * spills.vector > max_scratch_bytes)
    throw Error("the private variables take more than the limit of {} bytes", max_scratch_bytes);
  Frame frame{.expected = inputs,
              .received = inputs,
              .sgprs = inputs.first_register(Input::End),
              .vgprs = inputs.last_item + 1U,
              .has_flat_scratch = stack_bytes != 0 && llvm::is_contained(kernel.environment, "egc.aperture.private"),
              .lds_bytes = unsigned(lds_bytes),
              .scratch_bytes = unsigned(stack_bytes + 4 * spills.vector),
              .spills = spills};

  std::vector<MachineOperand*> descriptors;
  for_each_operand(listing, [&](MachineOperand& operand) {
    const Registers range = isa.registers(operand);
    if (!range.is_scalar())
      frame.vgprs = std::max(frame.vgprs, range.end - scalar_registers);
    else if (range.first == cpu.scratch_descriptor())
      descriptors.push_back(&operand);
    else if (range.first < vcc)
      frame.sgprs = std::max(frame.sgprs, range.end);
    else
      frame.uses_vcc |= range.first < m0;
  });
  if (!descriptors.empty() || frame.has_flat_scratch) add_scratch_inputs(frame, cpu);
  for (MachineOperand* descriptor : descriptors) descriptor->reg = int(frame.scratch_descriptor);
  if (cpu.fixed_sgpr_count && frame.declared_sgprs(cpu) > fixed_sgprs)
    throw Error("too few of {}'s {} SGPRs are left for flat access to private memory", cpu.name, fixed_sgprs);
  return frame;
}

void print_prologue(const Frame& frame, const Cpu& cpu, std::string& out) {
  if (frame.has_scratch()) print_scratch_descriptor(frame, cpu, out);
  if (frame.has_flat_scratch) print_flat_scratch(frame, cpu, out);
  // Each moves down, so none overwrites a later one.
  for (unsigned input = 0; input < unsigned(Input::End); ++input)
    if (frame.expected.has(Input(input))) print_input(Input(input), frame, out);
}

unsigned max_vgprs(const ir::Function& kernel) {
  constexpr unsigned lanes_in_unit = 4 * 64, granule = 4;
  return llvm::alignDown(vector_registers / llvm::divideCeil(kernel.kernel->largest_group(), lanes_in_unit), granule);
}

} // namespace egc::gcn
