#include "verify/run/kernel_arguments.h"

#include "core/ir/kernel.h"
#include "verify/run/random.h"

#include <llvm/Support/MathExtras.h>

namespace egc::run {

using llvm::APInt;
using enum DispatchField::Source;

namespace {

constexpr unsigned header_bytes = 36, implicit_bytes = 256, plain_implicit_bytes = 16, packet_bytes = 64;

void add_axes(DispatchLayout& layout, DispatchField::Source source, unsigned offset, unsigned bytes) {
  for (unsigned axis = 0; axis < 3; ++axis) layout.fields.push_back({source, axis, offset + axis * bytes, bytes});
}

unsigned implicit_offset(const ir::Kernel& kernel) {
  return kernel.is_hsa ? llvm::alignTo(kernel.argument_bytes, 8)
                       : header_bytes + llvm::alignTo(kernel.argument_bytes, 4);
}

bool might_read_all_implicit(const ir::Function& kernel) {
  auto reads = [](const std::string& name) { return name.ends_with("implicitarg.ptr") || name.starts_with("egc."); };
  const bool is_only_signature = kernel.blocks.empty();
  return kernel.kernel->is_hsa || is_only_signature || llvm::any_of(kernel.environment, reads) ||
         llvm::any_of(kernel.symbols, [](const ir::Symbol& symbol) { return symbol.is_function; });
}

void add_implicit(DispatchLayout& layout, const ir::Kernel& kernel, bool is_whole) {
  const unsigned start = implicit_offset(kernel);
  if (kernel.is_hsa) {
    add_axes(layout, Groups, start, 4);
    add_axes(layout, GroupSize, start + 12, 2);
    layout.fields.push_back({Number, 0, start + 18, 6}); // The sizes of partial groups.
    add_axes(layout, GlobalOffset, start + 40, 8);
    layout.fields.push_back({Dimensions, 0, start + 64, 2});
  } else {
    layout.fields.push_back({Dimensions, 0, start, 4});
    add_axes(layout, GlobalOffset, start + 4, 4);
  }
  layout.bytes = start + (is_whole ? implicit_bytes : plain_implicit_bytes);
  if (!is_whole) return;
  layout.fields.push_back({Number, private_aperture >> 32, start + 192, 4});
  layout.fields.push_back({Number, local_aperture >> 32, start + 196, 4});
}

APInt value_of(const DispatchField& field, const Launch& launch) {
  const unsigned index = field.index;
  auto spans = [&](unsigned axis) { return launch.groups[axis] * launch.group_size[axis] > 1; };
  switch (field.source) {
  case Groups: return {32, launch.groups[index]};
  case GlobalSize: return {32, launch.groups[index] * launch.group_size[index]};
  case GroupSize: return {32, launch.group_size[index]};
  case GlobalOffset: return {32, launch.global_offset[index]};
  case Dimensions: return {32, spans(2) ? 3U : spans(1) ? 2U : 1U};
  case DispatchField::Argument: return launch.arguments[index];
  case Number: break;
  }
  return {32, index};
}

std::vector<std::uint8_t> fill(const DispatchLayout& layout, const Launch& launch, Memory& memory, std::uint64_t seed) {
  std::vector<std::uint8_t> bytes(layout.bytes);
  Random(seed).fill(bytes);
  for (const DispatchField& field : layout.fields) {
    const APInt value = value_of(field, launch);
    if (field.source == DispatchField::Argument && launch.function->arguments[field.index].by_reference_bytes) {
      for (std::uint64_t i = 0, at = value.getZExtValue(); i < field.bytes; ++i, ++at)
        if (const Buffer* object = memory.find(constant_space, at))
          bytes[field.offset + i] = object->bytes[at - object->address];
    } else {
      llvm::StoreIntToMemory(value.zextOrTrunc(8 * field.bytes), &bytes[field.offset], field.bytes);
    }
  }
  return bytes;
}

} // namespace

DispatchLayout segment_layout(const ir::Function& kernel) {
  const unsigned start = kernel.kernel->is_hsa ? 0 : header_bytes;
  DispatchLayout layout{{}, unsigned(start + llvm::alignTo(kernel.kernel->argument_bytes, 4))};
  if (start != 0) {
    add_axes(layout, Groups, 0, 4);
    add_axes(layout, GlobalSize, 12, 4);
    add_axes(layout, GroupSize, 24, 4);
  }
  for (const auto [index, argument] : llvm::enumerate(kernel.arguments))
    layout.fields.push_back({DispatchField::Argument, unsigned(index), start + argument.offset,
                             argument.by_reference_bytes.value_or(llvm::divideCeil(argument.type.bits(), 8))});
  const bool is_whole = might_read_all_implicit(kernel);
  if (is_whole || kernel.attribute("amdgpu-no-implicitarg-ptr") == nullptr)
    add_implicit(layout, *kernel.kernel, is_whole);
  return layout;
}

DispatchLayout packet_layout() {
  DispatchLayout layout{{{Dimensions, 0, 2, 2}, {Number, 0, 10, 2}, {Number, segment_address, 40, 8}}, packet_bytes};
  add_axes(layout, GroupSize, 4, 2);
  add_axes(layout, GlobalSize, 12, 4);
  return layout;
}

std::vector<std::uint8_t> segment_bytes(const Launch& launch, Memory& memory, std::uint64_t seed) {
  return fill(segment_layout(*launch.function), launch, memory, seed);
}

void add_dispatch_buffers(const Launch& launch, Memory& memory, std::uint64_t seed) {
  memory.add({"kernel arguments", global_space, segment_address, segment_bytes(launch, memory, seed), true, true});
  memory.add(
      {"dispatch packet", global_space, packet_address, fill(packet_layout(), launch, memory, seed), true, true});
}

std::optional<std::uint64_t> dispatch_value(const ir::Function& kernel, std::string_view intrinsic) {
  if (kernel.kernel == nullptr) return {};
  const std::pair<std::string_view, std::uint64_t> values[] = {
      {"llvm.amdgcn.kernarg.segment.ptr", segment_address},
      {"llvm.amdgcn.implicitarg.ptr", segment_address + implicit_offset(*kernel.kernel)},
      {"llvm.r600.implicitarg.ptr", segment_address + implicit_offset(*kernel.kernel)},
      {"llvm.amdgcn.dispatch.ptr", packet_address},
      {"llvm.amdgcn.queue.ptr", queue_address},
      {"llvm.amdgcn.dispatch.id", 0},
      {"llvm.amdgcn.wavefrontsize", 64},
      {"egc.aperture.local", local_aperture >> 32},
      {"egc.aperture.private", private_aperture >> 32}};
  for (const auto& [name, value] : values)
    if (name == intrinsic) return value;
  return {};
}

void require_kernel(const ir::Function& function) {
  if (!function.is_kernel) throw Unsupported("'{}' is not a kernel, so its code cannot be run", function.name);
}

void check_launch(const Launch& launch) {
  const ir::Kernel* kernel = launch.function->kernel.get();
  if (kernel == nullptr) return;
  const Extent& size = launch.group_size;
  if (const Extent& required = kernel->required_group_size; kernel->has_required_size() && size != required)
    throw Error("'{}' requires groups of {},{},{}", launch.function->name, required[0], required[1], required[2]);
  if (volume(size) > kernel->largest_group())
    throw Error("'{}' allows at most {} work-items in a group", launch.function->name, kernel->largest_group());
}

} // namespace egc::run
