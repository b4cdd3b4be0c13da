// A select waits for its condition and both its values, while a predicted branch waits only for the value that it
// takes.

#include "isel/prepare/operations.h"
#include "isel/prepare/passes.h"
#include "isel/prepare/sinking.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

namespace egc {

namespace {

// In cycles. The thresholds are those of LLVM's x86 back end, which expects to mispredict one branch in four.
constexpr unsigned least_gain = 4, misprediction = 16, expensive = 12;

class SelectExpander {
public:
  SelectExpander(Editor& editor, const Library& library)
      : editor_(editor), library_(library), uses_(editor.function), is_chosen_(editor.function.body.size()) {}

  void run() {
    const BlockId count = editor_.function.blocks.size();
    const Loops& loops = editor_.loops();
    for (BlockId id = 0; id < count; ++id) {
      for (const ValueId value : editor_.block(id).instructions)
        if (is_candidate(value) && (editor_[value].bias != 0 || has_expensive_arm(value, id))) is_chosen_[value] = true;
      if (loops.is_innermost(id)) choose_on_critical_path(id, loops.end(id));
    }
    if (!llvm::is_contained(is_chosen_, true)) return;
    for (BlockId id = 0; id < count; ++id)
      for (std::size_t end = editor_.block(id).instructions.size(); end > 0;) end = expand_last(id, end);
    editor_.settle();
  }

private:
  /// When a value is ready: as the code stands, and with branches for its selects.
  struct Depth {
    unsigned plain = 0, branching = 0;
  };

  bool is_candidate(ValueId id) const {
    const ir::Instruction& select = editor_[id];
    return select.op.code == Select && select.op[0] == 1 && select.bits >= 8 && select.bits <= 64 &&
           !select.is_unpredictable &&
           (editor_.constant_of(select.operands[1]) == nullptr || editor_.constant_of(select.operands[2]) == nullptr);
  }

  bool has_expensive_arm(ValueId select, BlockId block) const {
    return llvm::any_of(llvm::drop_begin(editor_[select].operands), [&](ValueId arm) {
      return uses_.is_private(arm, block) && editor_[arm].effect == ir::Effect::None && latency(arm) >= expensive;
    });
  }

  unsigned latency(ValueId id) const {
    const ir::Instruction& instruction = editor_[id];
    switch (scalar_code(editor_, library_, instruction)) {
    case Phi:
    case Slice:
    case Freeze: return 0;
    case Load: return 5;
    case FDiv:
    case FSqrt: return expensive;
    case FAdd:
    case FMul: return 4;
    // An address mode adds and scales for nothing.
    case Add: return (instruction.promises & ir::KeepsObject) != 0 ? 0 : 1;
    case Mul: {
      const llvm::APInt* factor = editor_.constant_of(instruction.operands[1]);
      return factor != nullptr && factor->isPowerOf2() ? 0 : 3;
    }
    case ZExt:
    case SExt: return editor_[instruction.operands[0]].op.code == Load ? 0 : 1;
    default: return 1;
    }
  }

  unsigned expected_depth(const ir::Instruction& select) const {
    const unsigned a = depths_[select.operands[1]].branching, b = depths_[select.operands[2]].branching;
    return (3 * std::max(a, b) + std::min(a, b) + 3) / 4;
  }

  /// The depth of a loop's code after one more round.
  Depth run_round(BlockId first, BlockId end) {
    Depth deepest;
    for (BlockId block = first; block < end; ++block)
      for (const ValueId id : editor_.block(block).instructions) {
        Depth depth;
        for (const ValueId operand : editor_[id].operands) {
          const Depth ready = depths_[operand];
          depth = {std::max(depth.plain, ready.plain), std::max(depth.branching, ready.branching)};
        }
        if (is_integer_candidate(id)) depth.branching = expected_depth(editor_[id]);
        depth = depths_[id] = {depth.plain + latency(id), depth.branching + latency(id)};
        deepest = {std::max(deepest.plain, depth.plain), std::max(deepest.branching, depth.branching)};
      }
    return deepest;
  }

  bool is_integer_candidate(ValueId id) const { return is_candidate(id) && editor_[id].type.kind != ir::Type::Float; }

  void choose_on_critical_path(BlockId first, BlockId end) {
    llvm::SmallVector<ValueId> selects;
    for (BlockId block = first; block < end; ++block)
      llvm::copy_if(editor_.block(block).instructions, std::back_inserter(selects),
                    [&](ValueId id) { return is_integer_candidate(id); });
    if (selects.empty()) return;
    depths_.resize(editor_.function.body.size());
    choose_among(selects, first, end);
    for (BlockId block = first; block < end; ++block)
      for (const ValueId id : editor_.block(block).instructions) depths_[id] = {};
  }

  void choose_among(llvm::ArrayRef<ValueId> selects, BlockId first, BlockId end) {
    const Depth once = run_round(first, end), twice = run_round(first, end);
    const unsigned first_gain = once.plain - once.branching, gain = twice.plain - twice.branching;
    const bool gains_each_round = gain > first_gain && 2 * (gain - first_gain) >= twice.plain - once.plain;
    if (gain < least_gain || !gains_each_round || 8 * gain < twice.plain) return;
    for (const ValueId id : selects) {
      const unsigned condition = depths_[editor_[id].operands[0]].plain;
      // A search through a tree goes either way.
      const ValueId user = uses_.sole_user(id);
      const bool is_followed = user != no_value && editor_[user].op.code == Load;
      if (!is_followed && condition >= expected_depth(editor_[id]) + misprediction / 4) is_chosen_[id] = true;
    }
  }

  /// Expands the run of selects on one condition that ends at a position, if any is chosen. Gives where to go on.
  std::size_t expand_last(BlockId head, std::size_t end) {
    const auto& all = editor_.block(head).instructions;
    if (!is_candidate(all[end - 1])) return end - 1;
    const ValueId condition = editor_[all[end - 1]].operands[0];
    std::size_t start = end - 1;
    while (start > 0 && is_candidate(all[start - 1]) && editor_[all[start - 1]].operands[0] == condition) --start;
    const std::vector<ValueId> selects(all.begin() + start, all.begin() + end);
    if (llvm::none_of(selects, [&](ValueId id) { return is_chosen_[id]; })) return start;

    editor_.origin = editor_[selects[0]].origin;
    const BlockId join = editor_.split(head, start);
    const std::array<BlockId, 2> arms{editor_.add_block(), editor_.add_block()};
    editor_.branch(head, condition, arms[0], arms[1]);
    if (const int bias = editor_[selects[0]].bias; bias != 0) {
      editor_.block(head).weights = {bias > 0 ? 100.F : 0.01F, 1};
      editor_.block(head).are_weights_stated = true;
    }
    for (const BlockId arm : arms) editor_.jump(arm, join);
    const llvm::SmallDenseSet<ValueId> is_in_run(llvm::from_range, selects);
    for (const ValueId id : selects) {
      editor_[id].type = editor_.type_of(id);
      editor_[id].op = Operator(Phi, editor_[id].bits);
      editor_[id].operands.erase(editor_[id].operands.begin());
      for (unsigned side = 0; side < 2; ++side) {
        ValueId& operand = editor_[id].operands[side];
        if (is_in_run.contains(operand))
          operand = editor_[operand].operands[side];
        else
          sink(editor_, uses_, operand, head, arms[side]);
      }
    }
    return editor_.block(head).instructions.size();
  }

  Editor& editor_;
  const Library& library_;
  const Uses uses_;
  std::vector<bool> is_chosen_;
  std::vector<Depth> depths_; // Zero outside the loop in hand.
};

} // namespace

void expand_selects(Editor& editor, const Target& target) {
  const auto is_select = [&](const ir::Instruction& instruction) {
    return instruction.op.code == Select && (instruction.bias != 0 || editor.function.blocks.size() > 1);
  };
  if (!editor.function.is_for_size() && llvm::any_of(editor.function.body, is_select))
    SelectExpander(editor, target.library).run();
}

} // namespace egc
