#include "targets/x86/calls/marshaller.h"

#include "targets/x86/abi.h"

#include <bit>

namespace egc::x86 {

using Value = AbiBuilder::Value;

namespace {

/// How many bits of a container `zeroext` or `signext` defines; without them, the part's own.
unsigned extended_bits(const ir::Parameter& parameter, const Part& part, Marshaller::Direction direction) {
  const unsigned width = parameter.type.width;
  if (!parameter.zero_extend && !parameter.sign_extend) return part.bits;
  // LLVM extends a result of i1 only to a byte, and those of i8 and i16 not at all.
  if (direction == Marshaller::AsResult && (width == 1 || width == 8 || width == 16)) return std::max(8U, width);
  return width <= 32 ? 32 : 64;
}

} // namespace

unsigned Marshaller::container_bits(const ir::Parameter& parameter, const Part& part, Direction direction) {
  if (part.spread_width) return 128;
  const unsigned bits = extended_bits(parameter, part, direction);
  return bits == 8 || bits == 16 ? bits : std::max(32U, std::bit_ceil(bits));
}

Value Marshaller::pack(const ir::Parameter& parameter, Value whole, const Part& part, Direction direction) {
  const ir::Type& type = parameter.type;
  const Value value = slice(whole, type.bits(), part.offset, part.bits);
  if (part.spread_width) return builder.make(Operator(AnyExt, type.lanes, type.width, part.spread_width), {value});
  const Primitive kind = parameter.zero_extend ? ZExt : parameter.sign_extend ? SExt : AnyExt;
  if (kind == AnyExt && part.bits == 1 && part.home != Part::OnStack) return value;
  return extend(kind, value, part.bits, container_bits(parameter, part, direction));
}

Value Marshaller::unpack(const ir::Parameter& parameter, std::span<const Part> parts, Direction direction,
                         llvm::function_ref<Value(const Part&, unsigned)> fetch) {
  if (parts.size() > 1) {
    // The rules split at the same power of two, and so find the parts again.
    const auto low = parts.first(std::bit_ceil(parts.size()) / 2), high = parts.subspan(low.size());
    const unsigned low_bits = high[0].offset - low[0].offset;
    const unsigned high_bits = high.back().offset + high.back().bits - high[0].offset;
    return builder.make(Operator(Concat, low_bits, high_bits),
                        {unpack(parameter, low, direction, fetch), unpack(parameter, high, direction, fetch)});
  }
  const ir::Type& type = parameter.type;
  const Part& part = parts[0];
  // From memory, the narrow load extends it at no cost.
  const bool is_narrow = part.home == Part::OnStack && (part.bits == 8 || part.bits == 16) && !part.spread_width;
  const unsigned bits = is_narrow ? part.bits : container_bits(parameter, part, direction);
  const Value container = fetch(part, bits);
  if (part.spread_width)
    return builder.make(Operator(Slice, type.lanes, part.spread_width, type.width, 0), {container});
  if (parameter.zero_extend || parameter.sign_extend) {
    const Bits128 extension = (Bits128(1) << bits) - (Bits128(1) << part.bits);
    builder.assume(container,
                   parameter.zero_extend ? KnownBits{.zero = extension} : KnownBits{.repeats = extension >> 1});
  }
  return slice(container, bits, 0, part.bits);
}

std::int16_t Marshaller::reg(const Part& part) {
  return std::int16_t(part.position + (part.home == Part::InX87 ? x87_staging : 0));
}

Value Marshaller::frame_object(unsigned object, std::uint64_t alignment) {
  const Value address = builder.input(64, locations.implied, object);
  builder.assume(address, {.zero = alignment - 1});
  return address;
}

Value Marshaller::displace(Value base, std::int64_t offset) {
  return offset == 0 ? base : builder.make(Operator(Add, 1, 64), {base, number(offset)});
}

Value Marshaller::round_up(Value address, std::uint64_t alignment) {
  return builder.make(Operator(And, 64),
                      {displace(address, std::int64_t(alignment) - 1), number(-std::int64_t(alignment))});
}

Value Marshaller::slice(Value value, unsigned size, unsigned offset, unsigned bits) {
  return bits == size ? value : builder.make(Operator(Slice, 1, size, bits, offset), {value});
}

Value Marshaller::extend(Primitive kind, Value value, unsigned from, unsigned to) {
  return from == to ? value : builder.make(Operator(kind, 1, from, to), {value});
}

Value Marshaller::load(Value address, unsigned bits, unsigned alignment) {
  return builder.load(Operator(Load, bits, 64, alignment, flat_space), address);
}

void Marshaller::store(Value address, Value value, unsigned bits, unsigned alignment) {
  builder.store(Operator(Store, bits, 64, alignment, flat_space), address, value);
}

} // namespace egc::x86
