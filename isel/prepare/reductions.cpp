// Reductions, however they are written: by an intrinsic, as a pyramid of shuffles, or lane by lane.

#include "isel/prepare/builder.h"
#include "isel/prepare/operations.h"
#include "isel/prepare/passes.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>

#include <bit>
#include <map>

namespace egc {

namespace {

constexpr unsigned most_lanes = 64, widest_lane = 64;

/// An operation over neighbouring lanes of a value, from a bit offset on.
struct Reduction {
  Opcode code;
  ValueId source;
  unsigned offset, lanes, width;
};

bool moves_bits(const Operator& op) {
  return op.code == Concat || (op.code == Slice && op[0] == 1);
}

class Reducer {
public:
  Reducer(Editor& editor, const Target& target)
      : editor_(editor), builder_(editor), library_(target.library), vector_bits_(target.setting("vector_bits")),
        is_inner_(editor.function.body.size()), is_joined_(is_inner_) {
    for (const char* name : {"smin", "smax", "umin", "umax"}) associative_.push_back(*library_.find_operation(name));
  }

  void run() {
    llvm::DenseMap<ValueId, Reduction> found;
    for (const ir::Block& block : llvm::reverse(editor_.function.blocks))
      for (const ValueId id : llvm::reverse(block.instructions)) {
        // A sum of two lanes that goes straight back into a vector is part of a shuffle.
        if (editor_[id].op.code == Concat)
          for (const ValueId part : editor_[id].operands) is_joined_[part] = true;
        if (const auto reduction = recognise(id); reduction && (reduction->lanes > 2 || !is_joined_[id]))
          found.try_emplace(id, *reduction);
      }
    if (found.empty()) return;
    builder_.replace_each(
        [&](ValueId id) { return found.contains(id) ? std::optional(build(found[id])) : std::nullopt; });
  }

private:
  /// For each value, where the lanes start that are yet to be combined.
  using Terms = std::map<ValueId, llvm::SmallVector<unsigned, 4>>;

  /// Replaces the latest value among the terms by its operands for as long as it can, and keeps the widest reduction
  /// that it passes.
  std::optional<Reduction> recognise(ValueId root) {
    const ir::Instruction& last = editor_[root];
    const unsigned width = last.bits;
    const Opcode code = last.op.code == Slice ? editor_[last.operands[0]].op.code : last.op.code;
    if (is_inner_[root] || width > widest_lane || !llvm::is_contained(associative_, code)) return std::nullopt;

    std::optional<Reduction> best;
    llvm::SmallVector<ValueId, 16> passed;
    Terms terms{{root, {0}}};
    for (unsigned count = 1; count <= most_lanes;) {
      auto [id, offsets] = std::move(*terms.rbegin());
      terms.erase(id);
      llvm::sort(offsets);
      if (terms.empty() && count > (best ? best->lanes : 1) && are_neighbours(offsets, width)) {
        best = {code, id, offsets[0], count, width};
        for (const ValueId inner : passed) is_inner_[inner] = true;
      }
      if (!llvm::all_of(offsets, [&, id = id](unsigned offset) { return expand(id, offset, code, width, terms); }))
        break;
      if (editor_[id].op.code == code) count += offsets.size();
      passed.push_back(id);
    }
    return best && (width == 1 ? is_bitwise(code) : width >= 8 && std::has_single_bit(width)) ? best : std::nullopt;
  }

  static bool are_neighbours(llvm::ArrayRef<unsigned> offsets, unsigned width) {
    const auto is_gap = [&](unsigned before, unsigned after) { return after != before + width; };
    return std::has_single_bit(offsets.size()) && std::ranges::adjacent_find(offsets, is_gap) == offsets.end();
  }

  bool expand(ValueId id, unsigned offset, Opcode code, unsigned width, Terms& terms) {
    const Operator& op = editor_[id].op;
    const auto& operands = editor_[id].operands;
    const auto add = [&](ValueId operand, unsigned at) {
      terms[operand].push_back(at);
      // A scalar from elsewhere ends the search early.
      return editor_[operand].bits > width || editor_[operand].op.code == code || moves_bits(editor_[operand].op);
    };
    if (op.code == code)
      return (is_bitwise(code) || (op[1] == width && offset % width == 0)) && add(operands[0], offset) &&
             add(operands[1], offset);
    if (!moves_bits(op)) return false;
    if (op.code == Slice) return add(operands[0], offset + op[3]);
    return offset >= op[0] ? add(operands[1], offset - op[0]) : offset + width <= op[0] && add(operands[0], offset);
  }

  ValueId build(const Reduction& reduction) {
    auto [code, source, offset, lanes, width] = reduction;
    ValueId value = builder_.slice(editor_.resolve(source), offset, lanes * width);
    if (width == 1 && code == Xor) return builder_.add(Operator(*library_.find_operation("parity"), lanes), {value}, 1);
    if (width == 1) return builder_.binary_with(code == And ? Eq : Ne, value, code == And ? -1 : 0);

    for (; lanes > 1; lanes /= 2) {
      if (is_bitwise(code) && lanes * width <= vector_bits_) {
        const char* name = code == And ? "common_bits" : code == Or ? "any_bits" : "odd_bits";
        return builder_.add(Operator(*library_.find_operation(name), lanes, width), {value}, width);
      }
      const unsigned half = lanes / 2 * width;
      const ValueId low = builder_.slice(value, 0, half), high = builder_.slice(value, half, half);
      value =
          builder_.add(is_bitwise(code) ? Operator(code, half) : Operator(code, lanes / 2, width), {low, high}, half);
    }
    return value;
  }

  Editor& editor_;
  Builder builder_;
  const Library& library_;
  unsigned vector_bits_;
  llvm::SmallVector<Opcode, 9> associative_{Add, Mul, And, Or, Xor};
  std::vector<bool> is_inner_, is_joined_;
};

} // namespace

void gather_reductions(Editor& editor, const Target& target) {
  const auto takes_upper_lane = [](const ir::Instruction& one) {
    return one.op.code == Slice && one.op[0] == 1 && one.op[3] != 0;
  };
  if (llvm::any_of(editor.function.body, takes_upper_lane)) Reducer(editor, target).run();
}

} // namespace egc
