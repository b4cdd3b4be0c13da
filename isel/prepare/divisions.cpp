#include "isel/prepare/builder.h"
#include "isel/prepare/operations.h"
#include "isel/prepare/passes.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include <array>
#include <optional>
#include <string>
#include <tuple>

namespace egc {

namespace {

/// Each quotient is followed by its remainder.
constexpr std::array<std::string_view, 4> divisions{"udiv", "urem", "sdiv", "srem"};

class DivisionGuard {
public:
  DivisionGuard(Editor& editor, const Library& library) : editor_(editor), builder_(editor), library_(library) {}

  /// The index in `divisions` of one that can trap. The rules need no divider for a constant or `undef` divisor.
  std::optional<unsigned> kind_of(const ir::Instruction& instruction) const {
    if (instruction.op.code < primitive_count || instruction.operands.size() != 2) return std::nullopt;
    llvm::StringRef name = name_of(library_, instruction);
    const auto* const found =
        name.consume_back(".any") ? llvm::find(divisions, std::string_view(name)) : divisions.end();
    if (found == divisions.end() || editor_.constant_of(instruction.operands[1]) != nullptr ||
        editor_[instruction.operands[1]].op.code == Undef)
      return std::nullopt;
    return found - divisions.begin();
  }

  void run() {
    const Dominators& dominators = editor_.loops().dominators;
    builder_.replace_each([&](ValueId id) -> Builder::Replacement {
      const auto kind = kind_of(editor_[id]);
      if (!kind) return std::nullopt;
      const ir::Instruction division = editor_[id];
      // One instruction gives both results, so the later of the two is computed with the earlier.
      const unsigned quotient = *kind & ~1U;
      Pair& pair = pairs_[{quotient, division.op[1], division.operands[0], division.operands[1]}];
      if (pair.block == no_block || !dominators.dominates(pair.block, builder_.block()))
        pair = {builder_.block(), {divide_lanes(quotient, division), divide_lanes(quotient + 1, division)}};
      return pair.results[*kind - quotient];
    });
  }

private:
  struct Pair {
    BlockId block = no_block;
    std::array<ValueId, 2> results{};
  };

  /// A vector is never padded here, since its junk lanes could trap.
  ValueId divide_lanes(unsigned kind, const ir::Instruction& division) {
    const unsigned width = division.op[1];
    const Operator op(library_.find_operation(std::string(divisions[kind]) + ".guarded").value(), 1, width);
    llvm::SmallVector<ValueId, 4> lanes;
    for (unsigned at = 0; at < division.bits; at += width) {
      const ValueId a = builder_.slice(division.operands[0], at, width);
      lanes.push_back(builder_.add(op, {a, builder_.slice(division.operands[1], at, width)}, width));
      editor_[lanes.back()].effect = ir::Effect::Reads;
    }
    return builder_.concat(lanes);
  }

  Editor& editor_;
  Builder builder_;
  const Library& library_;
  llvm::DenseMap<std::tuple<unsigned, unsigned, ValueId, ValueId>, Pair> pairs_;
};

} // namespace

void guard_divisions(Editor& editor, const Target& target) {
  DivisionGuard guard(editor, target.library);
  const auto can_trap = [&](const ir::Instruction& instruction) { return guard.kind_of(instruction).has_value(); };
  if (llvm::any_of(editor.function.body, can_trap) && target.library.find_operation("udiv.guarded")) guard.run();
}

} // namespace egc
