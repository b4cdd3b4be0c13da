// Shifts of vectors whose amount is a splat, or a constant with undefined lanes. A rule cannot settle such lanes, since
// it refines only its outermost operation.

#include "isel/prepare/lane_builder.h"
#include "isel/prepare/passes.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include <bit>
#include <string>

namespace egc {

namespace {

using Replacement = Builder::Replacement;

class SplatFinder {
public:
  SplatFinder(Editor& editor, const Target& target)
      : editor_(editor), builder_(editor, target.library), vector_bits_(target.setting("vector_bits")) {}

  void run() {
    if (llvm::any_of(editor_.function.body, [&](const ir::Instruction& one) { return is_candidate(one); }))
      builder_.replace_each([&](ValueId id) { return is_candidate(editor_[id]) ? by_one_amount(id) : std::nullopt; });
  }

private:
  bool is_candidate(const ir::Instruction& one) const {
    const unsigned lanes = one.op[0], width = one.op[1];
    return one.op.code >= primitive_count && lanes > 1 && width >= 8 && width <= 64 && std::has_single_bit(width) &&
           (builder_.is_open_shift(one) || builder_.name_of(one) == "fshl" || builder_.name_of(one) == "fshr") &&
           editor_.constant_of(one.operands.back()) == nullptr;
  }

  Replacement by_one_amount(ValueId id) {
    const ir::Instruction one = editor_[id];
    if (const Replacement amounts = without_gaps(one.operands.back(), one.op[1])) {
      ir::Instruction by_constant = one;
      by_constant.operands.back() = *amounts;
      return builder_.add(by_constant);
    }
    if (const ir::Instruction choice = editor_[one.operands.back()]; choice.op.code == Select) {
      const Replacement first = by_splat(one, choice.operands[1]), second = by_splat(one, choice.operands[2]);
      if (first && second && choice.op[1] % one.op[1] == 0)
        return builder_.add(choice.op, {choice.operands[0], *first, *second});
    }
    return by_splat(one, one.operands.back());
  }

  /// For constants with undefined lanes, the same with a defined lane in those, so that a splat stays one.
  Replacement without_gaps(ValueId value, unsigned width) {
    llvm::SmallVector<std::optional<llvm::APInt>, 16> lanes;
    if (!list_lanes(value, width, lanes)) return std::nullopt;
    const auto* const first = llvm::find_if(lanes, [](const auto& lane) { return lane.has_value(); });
    const llvm::APInt filler = first == lanes.end() ? llvm::APInt::getZero(width) : **first;
    llvm::APInt whole = llvm::APInt::getZero(lanes.size() * width);
    for (const auto& [index, lane] : llvm::enumerate(lanes)) whole.insertBits(lane.value_or(filler), index * width);
    return editor_.constant(whole);
  }

  bool list_lanes(ValueId value, unsigned width, llvm::SmallVectorImpl<std::optional<llvm::APInt>>& lanes) const {
    const ir::Instruction& one = editor_[value];
    if (one.op.code == Concat)
      return list_lanes(one.operands[0], width, lanes) && list_lanes(one.operands[1], width, lanes);
    const llvm::APInt* fixed = editor_.constant_of(value);
    if ((fixed == nullptr && one.op.code != Undef) || one.bits % width != 0) return false;
    for (unsigned at = 0; at < one.bits; at += width)
      lanes.push_back(fixed != nullptr ? std::optional(fixed->extractBits(width, at)) : std::nullopt);
    return true;
  }

  /// The operations `NAME.all` take whole registers.
  Replacement by_splat(const ir::Instruction& shift, ValueId amounts) {
    const unsigned width = shift.op[1];
    const Replacement amount = sole_lane(amounts, width, 0);
    if (!amount) return std::nullopt;
    const std::string name = llvm::StringRef(builder_.name_of(shift)).split('.').first.str() + ".all";
    llvm::SmallVector<ValueId, 4> parts;
    for (unsigned at = 0; at < shift.bits; at += vector_bits_) {
      const unsigned size = std::min(vector_bits_, shift.bits - at);
      llvm::SmallVector<ValueId, 3> operands;
      for (const ValueId whole : llvm::drop_end(shift.operands)) {
        const ValueId part = builder_.slice(whole, at, size);
        operands.push_back(size == vector_bits_ ? part : builder_.add(Operator(AnyExt, 1, size, vector_bits_), {part}));
      }
      operands.push_back(*amount);
      parts.push_back(builder_.slice(builder_.add_named(name, vector_bits_ / width, width, operands), 0, size));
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
  LaneBuilder builder_;
  const unsigned vector_bits_;
};

} // namespace

void shift_by_splats(Editor& editor, const Target& target) {
  SplatFinder(editor, target).run();
}

} // namespace egc
