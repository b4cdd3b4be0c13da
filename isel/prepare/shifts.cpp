// Shifts and divisions whose operands say more than the rules can see. A rule refines only its outermost operation, so
// it cannot use that an inner shift is in range, or that a lane of a splat is poison.

#include "isel/prepare/builder.h"
#include "isel/prepare/passes.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

#include <optional>
#include <string>

namespace egc {

namespace {

class Shifts {
public:
  Shifts(Editor& editor, const Target& target)
      : editor_(editor), builder_(editor), library_(target.library), vector_bits_(target.setting("vector_bits")) {}

  bool is_open_shift(const ir::Instruction& one) const {
    return is(one, "shl.any") || is(one, "lshr.any") || is(one, "ashr.any");
  }
  bool is_funnel(const ir::Instruction& one) const { return is(one, "fshl") || is(one, "fshr"); }
  bool is_division(const ir::Instruction& one) const {
    return is(one, "udiv.any") || is(one, "urem.any") || is(one, "sdiv.any");
  }

  void run() {
    rewrite(&Shifts::use_poison);
    if (vector_bits_ != 0) rewrite(&Shifts::by_one_amount);
  }

private:
  using Replacement = std::optional<ValueId>;

  void rewrite(Replacement (Shifts::*step)(const ir::Instruction&)) {
    builder_.rewrite([&](ValueId id) {
      const Replacement better = (this->*step)(ir::Instruction(editor_[id]));
      if (better) editor_.replace(id, *better);
      return better.has_value();
    });
  }

  std::string_view name_of(const ir::Instruction& one) const { return library_[library_.operations[one.op.code].name]; }
  bool is(const ir::Instruction& one, std::string_view name) const {
    return one.op.code >= primitive_count && name_of(one) == name;
  }
  ValueId add(std::string_view name, unsigned lanes, unsigned width, llvm::ArrayRef<ValueId> operands) {
    return builder_.add(Operator(library_.find_operation(name).value(), lanes, width), operands, lanes * width);
  }

  Replacement use_poison(const ir::Instruction& one) {
    if (one.op.code == Or || one.op.code == Xor || one.op.code == Add) {
      const Replacement joined = funnel(editor_[one.operands[0]], editor_[one.operands[1]], one);
      return joined ? joined : funnel(editor_[one.operands[1]], editor_[one.operands[0]], one);
    }
    if (!is_division(one) || one.op[1] > 64) return std::nullopt;
    if (editor_.constant_of(one.operands[1]) == nullptr) return is(one, "sdiv.any") ? std::nullopt : by_power(one);
    if ((one.promises & ir::Exact) == 0) return std::nullopt;
    return add(is(one, "sdiv.any") ? "sdiv.exact" : "udiv.exact", one.op[0], one.op[1], one.operands);
  }

  /// Two shifts whose amounts add up to the width are both in range only if neither is 0.
  Replacement funnel(const ir::Instruction& up, const ir::Instruction& down, const ir::Instruction& join) {
    if (!is(up, "shl.any") || !is(down, "lshr.any") || up.op[1] != down.op[1]) return std::nullopt;
    const unsigned lanes = up.op[0], width = up.op[1];
    if (!std::has_single_bit(width) || (join.op.code == Add && join.op[1] != width)) return std::nullopt;
    const ValueId left = up.operands[1], right = down.operands[1];
    const bool goes_left = completes(right, left, lanes, width);
    if (!goes_left && !completes(left, right, lanes, width)) return std::nullopt;
    return add(goes_left ? "fshl" : "fshr", lanes, width, {up.operands[0], down.operands[0], goes_left ? left : right});
  }

  /// Whether `rest` is the width less `amount`, perhaps before both were extended.
  bool completes(ValueId rest, ValueId amount, unsigned lanes, unsigned width) const {
    const ir::Instruction &one = editor_[rest], &other = editor_[amount];
    if (one.op.code == ZExt && other.op.code == ZExt && one.op[0] == lanes && other.op[0] == lanes)
      return completes(one.operands[0], other.operands[0], lanes, width);
    if (one.op.code != Sub || one.op[0] != lanes || one.operands[1] != amount) return false;
    const llvm::APInt* whole = editor_.constant_of(one.operands[0]);
    return whole != nullptr && whole->isSplat(one.op[1]) && whole->trunc(one.op[1]) == width;
  }

  /// A power of two that is shifted left stays one, unless it becomes 0, by which nothing may be divided.
  Replacement by_power(const ir::Instruction& division) {
    const ir::Instruction divisor = editor_[division.operands[1]];
    const unsigned lanes = division.op[0], width = division.op[1];
    if (!is(divisor, "shl.any") || divisor.op[1] != width) return std::nullopt;
    const llvm::APInt* powers = editor_.constant_of(divisor.operands[0]);
    const auto is_power = [&](unsigned lane) { return powers->extractBits(width, lane * width).isPowerOf2(); };
    if (powers == nullptr || !llvm::all_of(llvm::seq(lanes), is_power)) return std::nullopt;
    const Operator sum(Add, lanes, width);
    if (is(division, "urem.any")) {
      const ValueId mask = builder_.add(sum, {division.operands[1], builder_.constant(division.bits, -1)});
      return builder_.binary(And, division.operands[0], mask);
    }
    const ValueId least = builder_.add(Operator(Cttz, lanes, width), {divisor.operands[0]});
    return add("lshr.any", lanes, width, {division.operands[0], builder_.add(sum, {divisor.operands[1], least})});
  }

  Replacement by_one_amount(const ir::Instruction& one) {
    const unsigned lanes = one.op[0], width = one.op[1];
    if ((!is_open_shift(one) && !is_funnel(one)) || lanes == 1 || editor_.constant_of(one.operands.back()) != nullptr ||
        width < 8 || width > 64 || !std::has_single_bit(width))
      return std::nullopt;
    if (const ir::Instruction choice = editor_[one.operands.back()]; choice.op.code == Select) {
      const Replacement first = by_splat(one, choice.operands[1]), second = by_splat(one, choice.operands[2]);
      if (first && second && choice.op[1] % width == 0)
        return builder_.add(choice.op, {choice.operands[0], *first, *second});
    }
    return by_splat(one, one.operands.back());
  }

  /// The operations `NAME.all` take whole registers.
  Replacement by_splat(const ir::Instruction& shift, ValueId amounts) {
    const unsigned width = shift.op[1];
    const Replacement amount = sole_lane(amounts, width, 0);
    if (!amount) return std::nullopt;
    const std::string name = llvm::StringRef(name_of(shift)).split('.').first.str() + ".all";
    llvm::SmallVector<ValueId, 4> parts;
    for (unsigned at = 0; at < shift.bits; at += vector_bits_) {
      const unsigned size = std::min(vector_bits_, shift.bits - at);
      llvm::SmallVector<ValueId, 3> operands;
      for (const ValueId whole : llvm::drop_end(shift.operands)) {
        const ValueId part = builder_.slice(whole, at, size);
        operands.push_back(size == vector_bits_ ? part : builder_.add(Operator(AnyExt, 1, size, vector_bits_), {part}));
      }
      operands.push_back(*amount);
      parts.push_back(builder_.slice(add(name, vector_bits_ / width, width, operands), 0, size));
    }
    return builder_.concat(parts);
  }

  /// The scalar that each lane of a value is or may be.
  Replacement sole_lane(ValueId value, unsigned width, unsigned depth) {
    constexpr unsigned deepest = 10;
    const ir::Instruction one = editor_[value];
    if (one.bits == width) return value;
    if (one.bits % width != 0 || depth == deepest) return std::nullopt;
    const auto operand = [&](unsigned index, unsigned size) { return sole_lane(one.operands[index], size, depth + 1); };
    const bool by_lanes = one.op[0] == one.bits / width;
    switch (one.op.code) {
    case Undef: return editor_.undefined(width);
    case Constant: {
      const llvm::APInt lanes = *editor_.constant_of(value);
      return lanes.isSplat(width) ? Replacement(editor_.constant(lanes.trunc(width))) : std::nullopt;
    }
    case ZExt:
    case SExt:
    case Slice: {
      const Replacement source = by_lanes ? operand(0, one.op[1]) : std::nullopt;
      if (!source) return std::nullopt;
      return builder_.add(Operator(one.op.code, 1, one.op[1], width, one.op[3]), {*source});
    }
    case Add:
    case Sub:
      if (!by_lanes) return std::nullopt;
      break;
    case Concat:
    case And:
    case Or:
    case Xor: break;
    default: return std::nullopt;
    }
    const Replacement first = operand(0, width), second = first ? operand(1, width) : std::nullopt;
    if (!second) return std::nullopt;
    if (one.op.code != Concat) return builder_.binary(Primitive(one.op.code), *first, *second);
    if (editor_[*first].op.code == Undef) return second;
    return editor_[*second].op.code == Undef || is_same(*first, *second) ? first : std::nullopt;
  }

  /// The reader makes a new slice or constant for each lane.
  bool is_same(ValueId a, ValueId b) const {
    if (const llvm::APInt *first = editor_.constant_of(a), *second = editor_.constant_of(b); first && second)
      return *first == *second;
    const ir::Instruction &one = editor_[a], &other = editor_[b];
    return a == b || (one.op.code == Slice && one.op == other.op && one.operands == other.operands);
  }

  Editor& editor_;
  Builder builder_;
  const Library& library_;
  const unsigned vector_bits_;
};

} // namespace

void improve_shifts(Editor& editor, const Target& target) {
  Shifts shifts(editor, target);
  const auto is_candidate = [&](const ir::Instruction& one) {
    if (shifts.is_division(one)) return true;
    return (shifts.is_open_shift(one) || shifts.is_funnel(one)) && editor.constant_of(one.operands.back()) == nullptr;
  };
  if (llvm::any_of(editor.function.body, is_candidate)) shifts.run();
}

} // namespace egc
