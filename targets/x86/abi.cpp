#include "targets/x86/abi.h"

#include "targets/x86/convention.h"

#include <llvm/Support/MathExtras.h>

#include <bit>

namespace egc::x86 {

namespace {

using Value = AbiBuilder::Value;

/// The size of the register or slot contents that hold a part.
unsigned container_bits(const Part& part) {
  if (part.spread_width) return 128;
  return part.bits == 8 || part.bits == 16 ? part.bits : std::max(32U, std::bit_ceil(unsigned(part.bits)));
}

class Marshaller {
public:
  Marshaller(const Locations& locations, AbiBuilder& builder) : locations_(locations), builder_(builder) {}

  Value receive(const ir::Parameter& argument, std::span<const Part> parts) {
    if (parts.size() == 1) return receive(argument, parts[0]);
    // The rules split at the same power of two, and so find the parts again.
    const auto low = parts.first(std::bit_ceil(parts.size()) / 2), high = parts.subspan(low.size());
    const unsigned low_bits = high[0].offset - low[0].offset;
    const unsigned high_bits = high.back().offset + high.back().bits - high[0].offset;
    return builder_.make(Operator(Concat, low_bits, high_bits), {receive(argument, low), receive(argument, high)});
  }

  void give(const ir::Parameter& result, Value whole, const Part& part) {
    const ir::Type& type = result.type;
    Value value = slice(whole, type.bits(), part.offset, part.bits);
    if (part.spread_width) {
      value = builder_.make(Operator(AnyExt, type.lanes, type.width, part.spread_width), {value});
    } else if (result.zero_extend || result.sign_extend) {
      // LLVM extends i1 only to a byte, and i8 and i16 not at all.
      const bool is_short = type.width == 1 || type.width == 8 || type.width == 16;
      const unsigned bits = is_short ? std::max(8U, unsigned(type.width)) : extended_bits(type);
      value = extend(result.zero_extend ? ZExt : SExt, value, part.bits, bits);
    } else if (part.bits > 1) { // A condition is left as it is, so that all its forms stay open to choice.
      value = extend(AnyExt, value, part.bits, container_bits(part));
    }
    builder_.output(value, file(part), part.position + (part.home == Part::InX87 ? x87_staging : 0));
  }

  /// Lays the results out as the fields of a struct.
  void give_in_memory(const ir::Function& function, std::span<const Value> results) {
    const Value base = builder_.input(64, locations_.gpr, Rdi);
    unsigned offset = 0;
    for (unsigned i = 0; i < results.size(); ++i) {
      const ir::Parameter& field = function.results[i];
      const unsigned bits = field.type.bits(), stored = llvm::alignTo(bits, 8);
      offset = llvm::alignTo(offset, field.alignment);
      builder_.store(Operator(Store, stored, 64, std::min(field.alignment, 16U), flat_space), displace(base, offset),
                     extend(ZExt, results[i], bits, stored));
      offset += field.allocated_bytes;
    }
    builder_.output(base, locations_.gpr, Rax);
  }

private:
  static unsigned extended_bits(const ir::Type& type) { return type.width <= 32 ? 32 : 64; }

  LocationId file(const Part& part) const { return part.home == Part::InGpr ? locations_.gpr : locations_.xmm; }

  Value slice(Value value, unsigned size, unsigned offset, unsigned bits) {
    return bits == size ? value : builder_.make(Operator(Slice, 1, size, bits, offset), {value});
  }

  Value extend(Primitive kind, Value value, unsigned from, unsigned to) {
    return from == to ? value : builder_.make(Operator(kind, 1, from, to), {value});
  }

  Value displace(Value base, unsigned offset) {
    return offset == 0 ? base : builder_.make(Operator(Add, 1, 64), {base, builder_.constant(llvm::APInt(64, offset))});
  }

  Value load_argument(const Part& part, unsigned bits) {
    if (!frame_) frame_ = builder_.input(64, locations_.implied, 0);
    return builder_.make(Operator(Load, bits, 64, part.kind == Part::Vector ? 16 : 8, flat_space),
                         {builder_.constant_memory(), displace(*frame_, part.position)});
  }

  Value receive(const ir::Parameter& argument, const Part& part) {
    const ir::Type& type = argument.type;
    const bool in_memory = part.home == Part::OnStack;
    const bool is_extended = argument.zero_extend || argument.sign_extend;
    const unsigned bits = is_extended && !in_memory ? extended_bits(type) : container_bits(part);
    const Value container = in_memory ? load_argument(part, bits) : builder_.input(bits, file(part), part.position);
    if (part.spread_width)
      return builder_.make(Operator(Slice, type.lanes, part.spread_width, type.width, 0), {container});
    const Bits128 extension = is_extended ? (Bits128(1) << bits) - (Bits128(1) << part.bits) : 0;
    builder_.assume(container, argument.zero_extend ? KnownBits{.zero = extension} : KnownBits{.repeats = extension >> 1});
    return slice(container, bits, 0, part.bits);
  }

  const Locations& locations_;
  AbiBuilder& builder_;
  std::optional<Value> frame_;
};

} // namespace

std::vector<Value> receive_arguments(const ir::Function& function, const std::vector<bool>& used,
                                     const Locations& locations, AbiBuilder& builder) {
  Marshaller marshaller(locations, builder);
  const std::vector<Parts> parts = place_arguments(function);
  std::vector<Value> values(parts.size());
  for (unsigned i = 0; i < parts.size(); ++i)
    if (used[i]) values[i] = marshaller.receive(function.arguments[i], parts[i]);
  return values;
}

void return_results(const ir::Function& function, std::span<const Value> results, const Locations& locations,
                    AbiBuilder& builder) {
  Marshaller marshaller(locations, builder);
  const auto parts = place_results(function);
  if (!parts) return marshaller.give_in_memory(function, results);
  for (unsigned i = 0; i < results.size(); ++i)
    for (const Part& part : (*parts)[i]) marshaller.give(function.results[i], results[i], part);
}

} // namespace egc::x86
