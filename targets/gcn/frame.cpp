#include "targets/gcn/frame.h"

#include "core/error.h"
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

} // namespace egc::gcn
