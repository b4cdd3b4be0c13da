// A rule refines only its outermost operation, so it cannot use that an inner shift is in range or an inner division is
// defined. In the IR, poison says so.

#include "isel/prepare/lane_builder.h"
#include "isel/prepare/passes.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

#include <bit>

namespace egc {

namespace {

using ir::Instruction;
using Replacement = Builder::Replacement;

class PoisonUser {
public:
  PoisonUser(Editor& editor, const Target& target)
      : editor_(editor), builder_(editor, target.library), word_bits_(target.setting("word_bits")) {}

  void run() {
    const auto may_gain = [&](const Instruction& one) {
      if (one.op.code < primitive_count) return false;
      return is_division(one) || (builder_.is_open_shift(one) &&
                                  (!editor_.constant_of(one.operands[1]) || (one.promises & ir::Exact) != 0));
    };
    if (llvm::any_of(editor_.function.body, may_gain))
      builder_.replace_each([&](ValueId id) { return is_candidate(editor_[id]) ? improve(id) : std::nullopt; });
  }

private:
  bool is(const Instruction& one, std::string_view name) const { return builder_.name_of(one) == name; }
  bool is_quotient(const Instruction& one) const { return is(one, "udiv.any") || is(one, "sdiv.any"); }
  bool is_division(const Instruction& one) const {
    return is_quotient(one) || is(one, "urem.any") || is(one, "srem.any");
  }
  Instruction operand(const Instruction& one, unsigned index) const { return editor_[one.operands[index]]; }

  bool is_splat_of(ValueId value, unsigned width, std::uint64_t lane) const {
    const llvm::APInt* bits = editor_.constant_of(value);
    return bits != nullptr && bits->isSplat(width) && bits->trunc(width) == lane;
  }
  ValueId splat(const Instruction& like, std::uint64_t lane) {
    return editor_.constant(llvm::APInt::getSplat(like.bits, llvm::APInt(like.op[1], lane)));
  }
  ValueId lanewise(Primitive code, const Instruction& like, llvm::ArrayRef<ValueId> operands) {
    return builder_.add(Operator(code, like.op[0], like.op[1]), operands);
  }
  ValueId lanewise(std::string_view name, const Instruction& like, llvm::ArrayRef<ValueId> operands) {
    return builder_.add_named(name, like.op[0], like.op[1], operands);
  }

  /// A join of two operations of the rule files, a difference with a product, or one of those operations.
  bool is_candidate(const Instruction& one) const {
    const auto code_of = [&](unsigned index) { return editor_[one.operands[index]].op.code; };
    if (one.op.code == Or || one.op.code == Xor || one.op.code == Add)
      return std::min(code_of(0), code_of(1)) >= primitive_count;
    return one.op.code == Sub ? code_of(1) == Mul : one.op.code >= primitive_count;
  }

  Replacement improve(ValueId id) {
    const Instruction one = editor_[id];
    if (one.op.code == Or || one.op.code == Xor || one.op.code == Add) {
      const Replacement joined = funnel(operand(one, 0), operand(one, 1), one);
      return joined ? joined : funnel(operand(one, 1), operand(one, 0), one);
    }
    if (one.op.code == Sub) return remainder(one);
    if (builder_.is_open_shift(one)) return second_shift(one, operand(one, 0));
    return is_division(one) ? division(one) : std::nullopt;
  }

  /// Two shifts whose amounts add up to the width are both in range only if neither is 0.
  Replacement funnel(const Instruction& up, const Instruction& down, const Instruction& join) {
    if (!is(up, "shl.any") || !is(down, "lshr.any") || up.op[1] != down.op[1]) return std::nullopt;
    const unsigned lanes = up.op[0], width = up.op[1];
    if (!std::has_single_bit(width) || (join.op.code == Add && join.op[1] != width)) return std::nullopt;
    // These would be two shifts again, and a mask.
    if (width > word_bits_ || (lanes > 1 && width == 64)) return std::nullopt;
    const ValueId left = up.operands[1], right = down.operands[1];
    if (completes(right, left, up)) return lanewise("fshl", up, {up.operands[0], down.operands[0], left});
    if (completes(left, right, up)) return lanewise("fshr", up, {up.operands[0], down.operands[0], right});
    return std::nullopt;
  }

  /// Whether `rest` is a shift's width less `amount`, perhaps before both were extended.
  bool completes(ValueId rest, ValueId amount, const Instruction& shift) const {
    const Instruction &one = editor_[rest], &other = editor_[amount];
    if (one.op[0] != shift.op[0]) return false;
    if (one.op.code == ZExt && other.op == one.op) return completes(one.operands[0], other.operands[0], shift);
    return one.op.code == Sub && one.operands[1] == amount && is_splat_of(one.operands[0], one.op[1], shift.op[1]);
  }

  Replacement second_shift(const Instruction& second, const Instruction& first) {
    if (!builder_.is_open_shift(first) || first.op[1] != second.op[1]) return std::nullopt;
    const ValueId value = first.operands[0], there = first.operands[1], back = second.operands[1];
    if (is(first, "ashr.any") && is(second, "lshr.any") && is_splat_of(back, second.op[1], second.op[1] - 1))
      return lanewise("lshr.any", second, {value, back});
    if ((first.promises & ir::Exact) == 0 || !is(second, "shl.any") || !editor_.constant_of(there) ||
        !editor_.constant_of(back))
      return std::nullopt;
    // An exact shift loses no bits, so only the difference of the amounts counts.
    const ValueId down = lanewise("usub.sat", first, {there, back}), up = lanewise("usub.sat", first, {back, there});
    return lanewise("shl.any", second, {lanewise(builder_.name_of(first), first, {value, down}), up});
  }

  Replacement division(const Instruction& one) {
    const ValueId a = one.operands[0], b = one.operands[1];
    const Instruction divisor = operand(one, 1);
    if (editor_.constant_of(b) != nullptr) {
      if ((one.promises & ir::Exact) == 0 || one.op[1] > 64) return std::nullopt;
      return lanewise(is(one, "sdiv.any") ? "sdiv.exact" : "udiv.exact", one, one.operands);
    }
    if (a == b || is_splat_of(a, one.op[1], 0)) return splat(one, a == b && is_quotient(one) ? 1 : 0);
    // A divisor of one bit can only be set.
    if ((divisor.op.code == ZExt || divisor.op.code == SExt) && divisor.op[0] == one.op[0] && divisor.op[1] == 1) {
      const ValueId set = divisor.op.code == ZExt ? splat(one, 1) : builder_.constant(one.bits, -1);
      return builder_.add(one.op, {a, set}, one.bits);
    }
    return is(one, "udiv.any") || is(one, "urem.any") ? by_power(one, divisor) : std::nullopt;
  }

  /// A power of two that is shifted left stays one, unless it becomes 0, by which nothing may be divided.
  Replacement by_power(const Instruction& one, const Instruction& divisor) {
    const unsigned lanes = one.op[0], width = one.op[1];
    if (!is(divisor, "shl.any") || divisor.op[1] != width) return std::nullopt;
    const llvm::APInt* powers = editor_.constant_of(divisor.operands[0]);
    const auto is_power = [&](unsigned lane) { return powers->extractBits(width, lane * width).isPowerOf2(); };
    if (powers == nullptr || !llvm::all_of(llvm::seq(lanes), is_power)) return std::nullopt;
    if (!is_quotient(one))
      return builder_.binary(And, one.operands[0], lanewise(Sub, one, {one.operands[1], splat(one, 1)}));
    const ValueId amount = lanewise(Add, one, {divisor.operands[1], lanewise(Cttz, one, {divisor.operands[0]})});
    return lanewise("lshr.any", one, {one.operands[0], amount});
  }

  /// `a - a / b * b`, which a divider gives with the quotient.
  Replacement remainder(const Instruction& difference) {
    const Instruction product = operand(difference, 1);
    if (difference.op[0] != 1 || product.op.code != Mul || product.op[0] != 1) return std::nullopt;
    for (const unsigned side : {0, 1}) {
      const Instruction quotient = operand(product, side);
      if (is_quotient(quotient) && quotient.op[0] == 1 && quotient.operands[0] == difference.operands[0] &&
          quotient.operands[1] == product.operands[1 - side])
        return lanewise(is(quotient, "sdiv.any") ? "srem.any" : "urem.any", quotient, quotient.operands);
    }
    return std::nullopt;
  }

  Editor& editor_;
  LaneBuilder builder_;
  const unsigned word_bits_;
};

} // namespace

void use_poison(Editor& editor, const Target& target) {
  PoisonUser(editor, target).run();
}

} // namespace egc
