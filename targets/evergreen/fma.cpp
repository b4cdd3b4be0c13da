#include "targets/evergreen/fma.h"

#include "isel/prepare/builder.h"

#include <llvm/ADT/STLExtras.h>

namespace egc::evergreen {

namespace {

constexpr unsigned fraction_bits = 23, least_normal = 1U << fraction_bits, sign_bit = 1U << 31;
/// A normal float is its digits times 2 to the power of its exponent field less this.
constexpr unsigned units_exponent = 150;
/// Both terms end near the top of 64 bits, with room for a carry and a sign.
constexpr unsigned product_shift = 13, addend_shift = 37;

class Expander {
public:
  Expander(Builder& builder, const Library& library) : b_(builder), ldexp_(library.find_operation("ldexp").value()) {}

  ValueId expand(ValueId x, ValueId y, ValueId z) {
    const ValueId product = b_.binary(FMul, x, y), exact = of_normals(x, y, z);
    const ValueId adds_nothing = b_.binary_with(Eq, exponent(z), 0);
    const ValueId addend = b_.binary_with(FMul, z, 0x3f800000);
    const ValueId by_addend = b_.select(is_normal(z), exact, b_.select(adds_nothing, product, addend));
    // Any other product is a zero, an infinity or a NaN, and so is not rounded.
    return b_.select(b_.binary(And, is_normal(x), is_normal(y)), by_addend, b_.binary(FAdd, product, z));
  }

private:
  struct Term {
    ValueId digits, power, is_negative;
  };

  ValueId exponent(ValueId x) { return b_.resize(b_.slice(x, fraction_bits, 8), 32); }
  ValueId is_normal(ValueId x) { return b_.binary_with(Ult, b_.binary_with(Sub, exponent(x), 1), 254); }
  ValueId digits(ValueId x) {
    return b_.resize(b_.binary_with(Or, b_.binary_with(And, x, least_normal - 1), least_normal), 64);
  }

  /// In units of 2^`power`. The lowest bit stands for all that are shifted out.
  ValueId aligned(const Term& term, ValueId power) {
    const ValueId gap = b_.binary(Sub, power, term.power);
    const ValueId places = b_.resize(b_.select(b_.binary_with(Ult, gap, 63), gap, b_.constant(32, 63)), 64);
    const ValueId kept = b_.binary(LShr, term.digits, places);
    const ValueId size = b_.binary(Or, kept, b_.resize(b_.binary(Ne, b_.binary(Shl, kept, places), term.digits), 64));
    return negated_if(term.is_negative, size);
  }

  ValueId negated_if(ValueId condition, ValueId x) {
    return b_.select(condition, b_.binary(Sub, b_.constant(64, 0), x), x);
  }

  ValueId of_normals(ValueId x, ValueId y, ValueId z) {
    const Term product{
        b_.binary_with(Shl, b_.binary(Mul, digits(x), digits(y)), product_shift),
        b_.binary_with(Sub, b_.binary(Add, exponent(x), exponent(y)), 2 * units_exponent + product_shift),
        b_.binary_with(Slt, b_.binary(Xor, x, y), 0)};
    const Term addend{b_.binary_with(Shl, digits(z), addend_shift),
                      b_.binary_with(Sub, exponent(z), units_exponent + addend_shift), b_.binary_with(Slt, z, 0)};
    const ValueId power = b_.select(b_.binary(Slt, product.power, addend.power), addend.power, product.power);
    const ValueId first = aligned(product, power), sum = b_.binary(Add, first, aligned(addend, power));
    const ValueId rounded = b_.add(Operator(SIToFP, 1, 64, 32), {sum});
    const ValueId scaled = b_.add(Operator(ldexp_, 32), {rounded, power}, 32);

    // Just under the least normal, scaling rounds up again. That is wrong if the digits had only been rounded to ones.
    const ValueId size = negated_if(b_.binary_with(Slt, sum, 0), sum);
    const ValueId leading = b_.binary(Shl, size, b_.add(Operator(Ctlz, 1, 64), {size}));
    const ValueId was_raised = b_.binary_with(Eq, b_.slice(leading, 64 - 24, 24), 0xfffffe);
    const ValueId is_least = b_.binary_with(Eq, b_.binary_with(And, scaled, sign_bit - 1), least_normal);
    return b_.select(b_.binary(And, was_raised, is_least), b_.binary_with(And, scaled, sign_bit), scaled);
  }

  Builder& b_;
  const Opcode ldexp_;
};

bool is_float_fma(const ir::Instruction& instruction) {
  return instruction.op.code == Fma && instruction.op[1] == 32;
}

} // namespace

void expand_fma(Editor& editor, const Library& library) {
  if (llvm::none_of(editor.function.body, is_float_fma)) return;
  Builder builder(editor);
  builder.rewrite([&](ValueId id) {
    const ir::Instruction fma = editor[id];
    if (!is_float_fma(fma)) return false;
    llvm::SmallVector<ValueId, 4> lanes;
    for (unsigned at = 0; at < fma.bits; at += 32) {
      const auto lane = [&](unsigned operand) { return builder.slice(fma.operands[operand], at, 32); };
      const ValueId x = lane(0), y = lane(1), z = lane(2);
      lanes.push_back(Expander(builder, library).expand(x, y, z));
    }
    editor.replace(id, builder.concat(lanes));
    return true;
  });
}

} // namespace egc::evergreen
