#include "targets/gcn/abi.h"

#include "core/error.h"
#include "core/ir/kernel.h"
#include "targets/gcn/inputs.h"
#include "targets/gcn/segment_reads.h"
#include "targets/gpu/layout.h"

#include <bit>

namespace egc::gcn {

namespace {

using Value = AbiBuilder::Value;

constexpr unsigned max_lds_address = 0xffff;

KnownBits at_most(unsigned limit, unsigned bits = 32) {
  return {.zero = (1ULL << bits) - (1ULL << std::bit_width(limit))};
}

Value assumed(Value value, const KnownBits& known, AbiBuilder& builder) {
  builder.assume(value, known);
  return value;
}

Value address_in_segment(unsigned offset, const Isa& isa, AbiBuilder& builder) {
  return builder.make(Operator(Add, 1, 64), {read_input(Input::Segment, isa, builder), builder.constant({64, offset})});
}

Value item_id(const ir::Kernel& kernel, unsigned axis, const Isa& isa, AbiBuilder& builder) {
  const unsigned last = kernel.largest_size(axis) - 1;
  return last == 0 ? builder.constant({32, 0})
                   : assumed(builder.input(32, isa.vgpr, axis, true), at_most(last), builder);
}

Value aperture(Input input, const Cpu& cpu, const Isa& isa, AbiBuilder& builder) {
  if (cpu.generation < 8) throw Error("{} has no flat address space", cpu.name);
  return builder.make(Operator(Slice, 1, 64, 32, 32), {read_input(input, isa, builder)});
}

bool is_required_size(const SegmentRead& read, const ir::Function& kernel) {
  return read.group_size_axis && kernel.kernel->has_required_size();
}

Value value_of(const SegmentRead& read, const ir::Function& kernel, const SegmentReader& reader, AbiBuilder& builder) {
  if (!read.group_size_axis) return reader.read(read.offset, read.bits, builder);
  const unsigned largest = kernel.kernel->largest_size(*read.group_size_axis);
  if (is_required_size(read, kernel)) return builder.constant({read.bits, largest});
  return assumed(reader.read(read.offset, read.bits, builder), at_most(largest, read.bits), builder);
}

void supply_reads(const ir::Function& kernel, std::span<const SegmentRead> reads, const SegmentReader& reader,
                  AbiBuilder& builder) {
  Value value = 0;
  unsigned done = 0;
  for (const SegmentRead& read : reads) {
    const Value part = value_of(read, kernel, reader, builder);
    value = done == 0 ? part : builder.make(Operator(Concat, done, read.bits), {value, part});
    done = (done + read.bits) % kernel.body[read.instruction].bits;
    if (done == 0) builder.supply(read.instruction, value);
  }
}

} // namespace

std::vector<Value> load_arguments(const ir::Function& kernel, const std::vector<bool>& used, const Cpu& cpu,
                                  const Isa& isa, AbiBuilder& builder) {
  if (!kernel.is_kernel) throw Error("only amdgpu_kernel functions are supported on amdgcn");
  const SegmentLayout layout(kernel, cpu);
  const std::vector<SegmentRead> reads = find_segment_reads(kernel, layout, cpu);

  SegmentReader reader(layout.bytes, cpu);
  for (unsigned i = 0; i < kernel.arguments.size(); ++i)
    if (const ir::Parameter& argument = kernel.arguments[i]; used[i] && !argument.by_reference_bytes)
      reader.want(layout.arguments + argument.offset, argument.type);
  for (const SegmentRead& read : reads)
    if (!is_required_size(read, kernel)) reader.want(read.offset, {.width = std::uint16_t(read.bits)});
  reader.load(read_input(Input::Segment, isa, builder), builder);

  supply_reads(kernel, reads, reader, builder);

  std::vector<Value> values(kernel.arguments.size());
  for (unsigned i = 0; i < values.size(); ++i) {
    if (!used[i]) continue;
    const ir::Type& type = kernel.arguments[i].type;
    const unsigned offset = layout.arguments + kernel.arguments[i].offset;
    values[i] = kernel.arguments[i].by_reference_bytes ? address_in_segment(offset, isa, builder)
                                                       : reader.read(offset, type.bits(), builder);
    // GFX6 folds an offset only into a base that is not negative, so its ABI promises that much.
    if (cpu.generation == 6 && type.kind == ir::Type::Pointer && !type.is_vector && type.address_space == local_space)
      builder.assume(values[i], at_most(max_lds_address));
  }
  return values;
}

std::optional<Value> read_environment(const ir::Function& kernel, std::string_view name, const Cpu& cpu, const Isa& isa,
                                      AbiBuilder& builder) {
  if (const auto axis = axis_after("llvm.amdgcn.workitem.id.", name))
    return item_id(*kernel.kernel, *axis, isa, builder);
  if (const auto axis = axis_after("llvm.amdgcn.workgroup.id.", name))
    return read_input(Input(unsigned(Input::GroupX) + *axis), isa, builder);
  if (name == "llvm.amdgcn.wavefrontsize") return builder.constant({32, wave_lanes});
  if (name == "llvm.amdgcn.groupstaticsize") return builder.constant({32, lay_out_local(kernel).bytes});
  if (name == "egc.aperture.local") return aperture(Input::LocalAperture, cpu, isa, builder);
  if (name == "egc.aperture.private") return aperture(Input::PrivateAperture, cpu, isa, builder);
  if (name == "llvm.amdgcn.kernarg.segment.ptr") return read_input(Input::Segment, isa, builder);
  if (name == "llvm.amdgcn.implicitarg.ptr")
    return address_in_segment(SegmentLayout(kernel, cpu).implicit, isa, builder);
  if (name == "llvm.amdgcn.dispatch.ptr") return read_input(cpu.is_hsa ? Input::Packet : Input::Segment, isa, builder);

  if (name == "llvm.amdgcn.queue.ptr" || name == "llvm.amdgcn.dispatch.id") {
    if (!cpu.is_hsa) throw Error("the intrinsic '{}' needs the triple amdgcn-amd-amdhsa", name);
    return read_input(name.ends_with("ptr") ? Input::Queue : Input::DispatchId, isa, builder);
  }
  // Code that has these was written for the other layout of implicit arguments, so serving them would hide a fault.
  if (cpu.is_hsa && name.starts_with("llvm.r600.read."))
    throw Error("the intrinsic '{}' needs the triple amdgcn--", name);
  return {};
}

KnownBits environment_bits(const ir::Function& kernel, std::string_view name) {
  if (const auto axis = axis_after("llvm.amdgcn.workitem.id.", name))
    return at_most(kernel.kernel->largest_size(*axis) - 1);
  if (const auto axis = axis_after("llvm.r600.read.local.size.", name))
    return at_most(kernel.kernel->largest_size(*axis));
  return {};
}

} // namespace egc::gcn
