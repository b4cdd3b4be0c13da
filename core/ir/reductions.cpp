// What the reductions of integer vectors become.

#include "core/ir/translator.h"

namespace egc::ir {

/// `name` is that of the operation, as in `add` or `smax`.
ValueId Translator::reduce(std::string_view name, ValueId vector, unsigned width) {
  const unsigned lanes = bits(vector) / width;
  if (lanes == 1) return vector;
  if (width == 1) return reduce_mask(name, vector);

  auto combine = [&](ValueId a, ValueId b) {
    const Type type{Type::Integer, bits(a) > width, std::uint16_t(bits(a) / width), std::uint16_t(width)};
    for (const Primitive code : {Add, Mul})
      if (describe(code).name == name) return emit(Operator(code, type.lanes, width), {a, b});
    for (const Primitive code : {And, Or, Xor})
      if (describe(code).name == name) return emit(Operator(code, type.bits()), {a, b});
    return emit_operation(name, {a, b}, {type, type}, type);
  };
  const unsigned split = llvm::bit_ceil(lanes) / 2 * width;
  const ValueId low = slice(vector, 0, split), high = slice(vector, split, bits(vector) - split);
  if (bits(low) == bits(high)) return reduce(name, combine(low, high), width);
  const ValueId first = reduce(name, low, width);
  return combine(first, reduce(name, high, width));
}

/// Of single bits, each reduction asks whether all are set, whether any is, or whether an odd number are.
ValueId Translator::reduce_mask(std::string_view name, ValueId mask) {
  const unsigned size = bits(mask);
  if (name == "add" || name == "xor") return emit_operation("parity", {mask}, integer_type(size), integer_type(1));
  const bool any = name == "or" || name == "umax" || name == "smin";
  return emit(Operator(any ? Ne : Eq, 1, size), {mask, constant(llvm::APInt::getLowBitsSet(size, any ? 0 : size))});
}

} // namespace egc::ir
