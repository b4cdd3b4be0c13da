// Shuffles of i1 lanes. The reader leaves a tree that joins their bits one run at a time, which suits neither an
// integer register nor a vector.

#include "isel/prepare/builder.h"
#include "isel/prepare/passes.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>

#include <bit>

namespace egc {

namespace {

constexpr unsigned most_lanes = 64, narrowest_lane = 8, deepest_logic = 6;
// An integer is cheaper to rearrange where it is, if this many shifts do it.
constexpr std::size_t most_shifts = 3;

/// Some neighbouring bits of a value, which may be a constant or undefined.
struct Run {
  ValueId source;
  unsigned from, to, size;
};

class MaskShuffler {
public:
  MaskShuffler(Editor& editor, unsigned vector_bits) : editor_(editor), builder_(editor), vector_bits_(vector_bits) {}

  void run() {
    std::vector<bool> is_root;
    for (const auto [id, instruction] : llvm::enumerate(editor_.function.body)) {
      if (instruction.op.code != Concat) continue;
      is_root.resize(editor_.function.body.size());
      is_root[id] = instruction.bits <= most_lanes && std::has_single_bit(instruction.bits);
      for (const ValueId part : instruction.operands) is_root[part] = false;
    }
    if (!llvm::is_contained(is_root, true)) return;
    builder_.replace_each([&](ValueId id) { return is_root[id] ? rebuild(id) : std::nullopt; });
  }

private:
  using Runs = llvm::SmallVector<Run, 16>;
  /// The bits of the result that each source gives, by how far they move up.
  using Shifts = llvm::SmallMapVector<std::pair<ValueId, int>, std::uint64_t, 4>;

  std::optional<ValueId> rebuild(ValueId root) {
    const unsigned lanes = builder_.bits(root);
    if (const auto parts = editor_[root].operands; lanes > most_packed_lanes() && editor_[root].op.code == Concat)
      for (const unsigned half : {0, 1})
        if (is_literal(parts[1 - half]) && editor_[parts[half]].bits == lanes / 2) {
          auto rebuilt = parts;
          rebuilt[half] = rebuild(parts[half]).value_or(parts[half]);
          return builder_.concat(rebuilt);
        }

    Runs runs;
    flatten(root, 0, runs);
    const auto variables =
        llvm::to_vector(llvm::make_filter_range(runs, [&](const Run& run) { return !is_literal(run.source); }));
    const auto is_mask = [&](const Run& run) {
      const unsigned size = builder_.bits(run.source);
      return size <= most_lanes && std::has_single_bit(size) && !arrives_lane_by_lane(run.source);
    };
    // The rules join whole parts themselves.
    const auto is_whole = [](const Run& run) {
      return run.size > 1 && (run.size % 8 == 0 || std::has_single_bit(run.size)) &&
             run.from % std::min(run.size, 8U) == 0;
    };
    if (llvm::all_of(variables, is_whole) || !llvm::all_of(variables, is_mask)) return std::nullopt;

    const auto is_first_bit = [&](const Run& run) {
      return run.size == 1 && run.source == variables[0].source && run.from == variables[0].from;
    };
    const bool has_lanes = llvm::any_of(variables, [&](const Run& run) { return lane_width(run.source) != 0; });
    if (!has_lanes && variables.size() > 1 && llvm::all_of(variables, is_first_bit) &&
        llvm::none_of(runs, [&](const Run& run) { return editor_.constant_of(run.source) != nullptr; }))
      return builder_.add(Operator(SExt, 1, 1, lanes), {builder_.slice(variables[0].source, variables[0].from, 1)});

    Shifts shifts;
    for (const Run& run : variables) shifts[{run.source, int(run.to) - int(run.from)}] |= bits_of(run);
    if (has_lanes ? shifts.size() == 1 && lanes >= 8 : shifts.size() <= most_shifts)
      return in_integer(runs, shifts, lanes);
    if (llvm::all_of(variables, [&](const Run& run) { return builder_.bits(run.source) == 1; })) return std::nullopt;
    return in_lanes(runs, variables, lanes);
  }

  void flatten(ValueId id, unsigned to, Runs& runs) {
    const ir::Instruction& instruction = editor_[id];
    if (instruction.op.code == Concat) {
      flatten(instruction.operands[0], to, runs);
      flatten(instruction.operands[1], to + instruction.op[0], runs);
    } else if (instruction.op.code == Slice && instruction.op[0] == 1) {
      runs.push_back({instruction.operands[0], instruction.op[3], to, instruction.bits});
    } else {
      runs.push_back({id, 0, to, instruction.bits});
    }
  }

  bool is_literal(ValueId id) { return editor_[id].op.code == Constant || editor_[id].op.code == Undef; }

  static std::uint64_t bits_of(const Run& run) { return llvm::maskTrailingOnes<std::uint64_t>(run.size) << run.to; }

  bool is_mask_argument(ValueId id) {
    return editor_[id].op.code == Argument &&
           editor_.function.arguments[editor_[id].index].type.lanes == editor_[id].bits;
  }

  bool arrives_lane_by_lane(ValueId id) { return is_mask_argument(id) && editor_[id].bits > most_packed_lanes(); }
  unsigned most_packed_lanes() const { return vector_bits_ / narrowest_lane; }

  /// The width of the lanes that a mask comes from, or 0 if it comes from no vector register.
  unsigned lane_width(ValueId id, unsigned depth = 0) {
    const ir::Instruction& instruction = editor_[id];
    if (instruction.bits == 1 || instruction.op.code >= primitive_count) return 0;
    if (instruction.op.code == Argument) return is_mask_argument(id) ? vector_bits_ / instruction.bits : 0;
    const Shape shape = describe(Primitive(instruction.op.code)).shape;
    if (shape == Shape::Compare || (shape == Shape::Slice && instruction.op[0] > 1))
      return instruction.op[0] == instruction.bits ? instruction.op[1] : 0;
    if ((shape == Shape::Bitwise || shape == Shape::Concat || shape == Shape::Slice) && depth < deepest_logic)
      for (const ValueId operand : instruction.operands)
        if (const unsigned width = lane_width(operand, depth + 1)) return width;
    return 0;
  }

  ValueId in_integer(const Runs& runs, const Shifts& shifts, unsigned lanes) {
    std::uint64_t ones = 0, defined = 0;
    for (const Run& run : runs) {
      if (editor_[run.source].op.code != Undef) defined |= bits_of(run);
      if (const llvm::APInt* fixed = editor_.constant_of(run.source))
        ones |= fixed->extractBitsAsZExtValue(run.size, run.from) << run.to;
    }
    ValueId result = builder_.constant(lanes, ones);
    for (const auto& [shift, wanted] : shifts) {
      auto [source, distance] = shift;
      // The rest of a long mask need not be packed.
      const unsigned part = std::max(lanes, most_packed_lanes());
      const unsigned first = llvm::alignDown(std::countr_zero(wanted) - distance, part);
      if (part < builder_.bits(source) && std::bit_width(wanted) - distance <= first + part) {
        source = builder_.slice(source, first, part);
        distance += int(first);
      }
      const ValueId moved = distance < 0 ? builder_.resize(builder_.binary_with(LShr, source, -distance), lanes)
                                         : builder_.binary_with(Shl, builder_.resize(source, lanes), distance);
      const auto all = llvm::maskTrailingOnes<std::uint64_t>(builder_.bits(source));
      const std::uint64_t reached = distance < 0 ? all >> -distance : all << distance;
      const std::uint64_t in_the_way = reached & defined & ~(wanted | ones);
      result = builder_.binary(Or, result, builder_.binary_with(And, moved, ~in_the_way));
    }
    return result;
  }

  /// Shuffles the masks as vectors, with the lanes that they have if all then fit a register.
  ValueId in_lanes(const Runs& runs, llvm::ArrayRef<Run> variables, unsigned lanes) {
    unsigned width = vector_bits_ / lanes;
    for (const Run& run : variables) {
      width = std::min(width, vector_bits_ / builder_.bits(run.source));
      if (const unsigned own = lane_width(run.source)) width = std::min(width, std::bit_ceil(own));
    }
    width = std::max(width, narrowest_lane);
    // Lanes of which only the low bit counts are not filled just to be moved.
    const bool in_low_bits = llvm::all_of(variables, [&](const Run& run) {
      const ir::Instruction& source = editor_[run.source];
      return source.bits == 1 || (source.bits * width == vector_bits_ && lane_width(run.source) != 0 &&
                                  (source.op.code == Argument || source.op.code == Slice));
    });

    llvm::SmallDenseMap<ValueId, ValueId> extended;
    llvm::SmallVector<ValueId, 16> parts;
    for (const Run& run : runs) {
      if (is_literal(run.source)) {
        parts.push_back(extend_literal(run, width));
        continue;
      }
      const auto [entry, is_new] = extended.try_emplace(run.source);
      if (is_new)
        entry->second =
            builder_.add(Operator(in_low_bits ? AnyExt : SExt, builder_.bits(run.source), 1, width), {run.source});
      parts.push_back(builder_.slice(entry->second, run.from * width, run.size * width));
    }
    const ValueId shuffled = builder_.concat(parts);
    if (in_low_bits) return builder_.add(Operator(Slice, lanes, width, 1, 0), {shuffled});
    return builder_.add(Operator(Slt, lanes, width), {shuffled, builder_.constant(lanes * width, 0)});
  }

  ValueId extend_literal(const Run& run, unsigned width) {
    const llvm::APInt* fixed = editor_.constant_of(run.source);
    if (fixed == nullptr) return editor_.undefined(run.size * width);
    return editor_.constant(llvm::APIntOps::ScaleBitMask(fixed->extractBits(run.size, run.from), run.size * width));
  }

  Editor& editor_;
  Builder builder_;
  unsigned vector_bits_;
};

} // namespace

void shuffle_masks(Editor& editor, const Target& target) {
  MaskShuffler(editor, target.setting("vector_bits")).run();
}

} // namespace egc
