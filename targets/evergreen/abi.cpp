#include "targets/evergreen/abi.h"
#include "core/error.h"
#include "core/ir/kernel.h"

#include <llvm/Support/MathExtras.h>

namespace egc::evergreen {

namespace {

using Value = AbiBuilder::Value;

constexpr unsigned constant_buffer_bytes = 65536;

/// Where a load reads the inputs, if the constant cache can serve it.
std::optional<unsigned> input_offset(const ir::Function& kernel, const ir::Instruction& load) {
  if (load.op.code != Load || Access(load.op).space != input_space || load.is_volatile) return {};
  const ir::Instruction& address = kernel.body[load.operands[0]];
  if (address.op.code != Constant) return {};
  const std::uint64_t offset = kernel.constants[address.index].getZExtValue();
  return offset + load.bits / 8 <= constant_buffer_bytes ? std::optional<unsigned>(offset) : std::nullopt;
}

/// Cuts values out of the constant buffer's dwords.
struct InputReader {
  AbiBuilder& builder;
  LocationId kcache;
  unsigned last_dword = 0; // Small arguments share one.
  Value last_value = 0;

  Value read(unsigned offset, unsigned bits) {
    const unsigned skipped = offset % 32, count = llvm::divideCeil(skipped + bits, 32);
    const Value whole = dwords(offset / 32, count);
    return bits == 32 * count ? whole : builder.make(Operator(Slice, 1, 32 * count, bits, skipped), {whole});
  }

  Value dwords(unsigned first, unsigned count) {
    if (count == 1) {
      if (first != last_dword) last_value = builder.input(32, kcache, first);
      last_dword = first;
      return last_value;
    }
    const unsigned low_count = llvm::PowerOf2Ceil(count) / 2;
    const Value low = dwords(first, low_count), high = dwords(first + low_count, count - low_count);
    return builder.make(Operator(Concat, 32 * low_count, 32 * (count - low_count)), {low, high});
  }
};

/// A work-group has at most 1024 work-items.
Value bounded(Value value, AbiBuilder& builder) {
  builder.assume(value, {.zero = 0xfffff800});
  return value;
}

} // namespace

std::vector<AbiBuilder::Value> load_arguments(const ir::Function& kernel, const std::vector<bool>& used, const Isa& isa,
                                              AbiBuilder& builder) {
  std::vector<Value> values(kernel.arguments.size());
  InputReader reader{builder, isa.kcache};
  if (header_bytes + kernel.kernel->argument_bytes > constant_buffer_bytes)
    throw Error("the arguments exceed the constant buffer's {} bytes", constant_buffer_bytes);
  for (unsigned i = 0; i < values.size(); ++i) {
    const ir::Parameter& argument = kernel.arguments[i];
    if (!used[i]) continue;
    if (argument.type.kind == ir::Type::Pointer && argument.type.address_space == private_space)
      throw Error("the argument '{}' points to private memory, which no caller can reach", argument.name);
    values[i] = reader.read(8 * (header_bytes + argument.offset), argument.type.bits());
  }
  for (const ir::Block& block : kernel.blocks)
    for (const ir::ValueId id : block.instructions)
      if (const auto offset = input_offset(kernel, kernel.body[id]))
        builder.supply(id, reader.read(8 * *offset, kernel.body[id].bits));
  return values;
}

std::optional<AbiBuilder::Value> read_environment(std::string_view name, const Isa& isa, AbiBuilder& builder) {
  if (const auto axis = axis_after("llvm.r600.read.tidig.", name))
    return bounded(builder.input(32, isa.gpr, *axis, true), builder);
  if (const auto axis = axis_after("llvm.r600.read.tgid.", name)) return builder.input(32, isa.gpr, channels + *axis);
  if (const auto field = header_field(name)) {
    const Value value = builder.input(32, isa.kcache, field->offset / 4);
    return field->group_size_axis ? bounded(value, builder) : value;
  }
  return {};
}

} // namespace egc::evergreen
