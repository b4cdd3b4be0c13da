#include "targets/gcn/abi.h"

#include "core/error.h"

#include <llvm/Support/MathExtras.h>

#include <bit>

namespace egc::gcn {

namespace {

using Value = AbiBuilder::Value;

constexpr std::string_view item_id = "llvm.amdgcn.workitem.id.", group_id = "llvm.amdgcn.workgroup.id.";
constexpr std::string_view header_fields[] = {"llvm.r600.read.ngroups.", "llvm.r600.read.global.size.",
                                              "llvm.r600.read.local.size."};
constexpr unsigned item_id_bits = 10, lds_address_bits = 16, widest_load = 16;

/// 0, 1 or 2 for a name that is the prefix and then x, y or z.
std::optional<unsigned> dimension(std::string_view name, std::string_view prefix) {
  if (name.size() != prefix.size() + 1 || !name.starts_with(prefix) || name.back() < 'x' || name.back() > 'z')
    return {};
  return name.back() - 'x';
}

void assume_fits(AbiBuilder& builder, Value value, unsigned bits) {
  builder.assume(value, {.zero = std::uint32_t(~0U << bits)});
}

/// Some dwords of the segment, read by one scalar load.
struct Chunk {
  unsigned first, count;
  Value value;
};

Chunk load_chunk(unsigned first, unsigned count, const Isa& isa, AbiBuilder& builder) {
  const Value segment = builder.input(64, isa.sgpr, 0);
  const Value address = builder.make(Operator(Add, 1, 64), {segment, builder.constant(llvm::APInt(64, first * 4))});
  const Operator load(Load, count * 32, 64, 4, constant_space);
  return {first, count, builder.make(load, {builder.constant_memory(), address})};
}

/// Covers the wanted dwords with few loads, each a power of two long and at least half used.
std::vector<Chunk> load_chunks(const std::vector<bool>& wanted, const Isa& isa, AbiBuilder& builder) {
  std::vector<Chunk> chunks;
  const unsigned size = wanted.size();
  for (unsigned next = 0; next < size;) {
    if (!wanted[next]) {
      ++next;
      continue;
    }
    // The header leaves every 64-bit argument at an odd dword, and a register pair must start at an even register.
    const unsigned aligned = next - (next + 1) % 2;
    unsigned end = next + 1;
    for (unsigned i = end, used = 1; i < std::min(size, aligned + widest_load); ++i)
      if (wanted[i] && ++used * 2 >= std::bit_ceil(i + 1 - aligned)) end = i + 1;
    unsigned first = end == next + 1 ? next : aligned;
    unsigned count = std::bit_ceil(end - first);
    if (first + count > size) {
      // Reading must stop at the segment's end, so take the excess from before the arguments.
      const unsigned back = llvm::alignTo(first + count - size, 2);
      if (first + count - back >= end)
        first -= back;
      else
        count /= 2;
    }
    chunks.push_back(load_chunk(first, count, isa, builder));
    next = first + count;
  }
  return chunks;
}

/// The bits from `start` to `end` of the segment.
Value gather(std::span<const Chunk> chunks, unsigned start, unsigned end, AbiBuilder& builder) {
  Value value = 0;
  unsigned done = start;
  for (const Chunk& chunk : chunks) {
    const unsigned chunk_start = chunk.first * 32, chunk_bits = chunk.count * 32;
    if (done == end || chunk_start + chunk_bits <= done) continue;
    const unsigned bits = std::min(end, chunk_start + chunk_bits) - done;
    const Operator slice(Slice, 1, chunk_bits, bits, done - chunk_start);
    const Value part = bits == chunk_bits ? chunk.value : builder.make(slice, {chunk.value});
    value = done == start ? part : builder.make(Operator(Concat, done - start, bits), {value, part});
    done += bits;
  }
  return value;
}

} // namespace

ArgumentLayout lay_out_arguments(const ir::Function& kernel) {
  ArgumentLayout layout;
  unsigned end = 0;
  for (const ir::Parameter& argument : kernel.arguments) {
    const unsigned offset = llvm::alignTo(end, argument.alignment);
    layout.offsets.push_back(segment_header_bytes + offset);
    end = offset + argument.allocated_bytes;
  }
  layout.bytes = segment_header_bytes + llvm::alignTo(end, 4);
  return layout;
}

EnabledIds enabled_ids(const ir::Function& kernel) {
  EnabledIds ids;
  for (const std::string& name : kernel.environment) {
    if (const auto group = dimension(name, group_id)) ids.groups |= 1U << *group;
    if (const auto item = dimension(name, item_id)) ids.last_item = std::max(ids.last_item, *item);
  }
  return ids;
}

std::vector<Value> load_arguments(const ir::Function& kernel, const std::vector<bool>& used, const Cpu& cpu,
                                  const Isa& isa, AbiBuilder& builder) {
  if (!kernel.is_kernel) throw Error("only amdgpu_kernel functions are supported on amdgcn");
  const ArgumentLayout layout = lay_out_arguments(kernel);
  std::vector<bool> wanted(layout.bytes / 4);
  for (unsigned i = 0; i < used.size(); ++i) {
    const unsigned end = llvm::divideCeil(layout.offsets[i] * 8 + kernel.arguments[i].type.bits(), 32);
    if (used[i]) std::fill(wanted.begin() + layout.offsets[i] / 4, wanted.begin() + end, true);
  }
  const std::vector<Chunk> chunks = load_chunks(wanted, isa, builder);

  std::vector<Value> values(used.size());
  for (unsigned i = 0; i < used.size(); ++i) {
    if (!used[i]) continue;
    const ir::Type& type = kernel.arguments[i].type;
    values[i] = gather(chunks, layout.offsets[i] * 8, layout.offsets[i] * 8 + type.bits(), builder);
    // GFX6 folds an offset only into a base that is not negative, so its ABI promises that much.
    if (cpu.generation == 6 && type.kind == ir::Type::Pointer && !type.is_vector && type.address_space == local_space)
      assume_fits(builder, values[i], lds_address_bits);
  }
  return values;
}

std::optional<Value> read_environment(const ir::Function& kernel, std::string_view name, const Isa& isa,
                                      AbiBuilder& builder) {
  if (const auto item = dimension(name, item_id)) {
    const Value id = builder.input(32, isa.vgpr, *item, true);
    assume_fits(builder, id, item_id_bits);
    return id;
  }
  if (const auto group = dimension(name, group_id))
    return builder.input(32, isa.sgpr, user_sgprs + std::popcount(enabled_ids(kernel).groups & ((1U << *group) - 1)));
  for (unsigned field = 0; field < std::size(header_fields); ++field)
    if (const auto axis = dimension(name, header_fields[field]))
      return load_chunk(field * 3 + *axis, 1, isa, builder).value;
  return {};
}

} // namespace egc::gcn
