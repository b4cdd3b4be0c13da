#include "isel/prepare/shaping.h"

#include <llvm/ADT/STLExtras.h>

namespace egc {

namespace {

class Shaper {
public:
  Shaper(Editor& editor, const Divergence& divergence, const Target& target)
      : editor_(editor), loops_(editor.loops()), divergence_(divergence),
        has_masks_(target.flow_model() == FlowModel::Masked) {}

  void run() {
    const BlockId count = editor_.function.blocks.size();
    for (BlockId id = 1; id < count; ++id) {
      const BlockId head = loops_.dominators.parent(id);
      if (divergence_.branches[head] && editor_.block(id).predecessors.size() == 2 && !repeats(head))
        joins_.emplace_back(head, id);
    }
    for (BlockId id = 0; id < count; ++id)
      if (divergence_.branches[id] && repeats(id)) shape_latch(id);
    for (const auto& [head, join] : joins_) shape_arms(head, join);
    editor_.settle();
  }

private:
  bool repeats(BlockId id) const {
    return llvm::any_of(editor_.block(id).successors, [&](BlockId to) { return to <= id; });
  }

  void invert(BlockId id) {
    const ValueId opposite = editor_.negation(id, editor_.block(id).condition);
    editor_.block(id).condition = opposite;
    std::ranges::reverse(editor_.block(id).successors);
    std::ranges::reverse(editor_.block(id).weights);
  }

  void shape_latch(BlockId latch) {
    if (editor_.block(latch).successors[0] > latch) invert(latch);
    const BlockId exit = editor_.block(latch).successors[1];
    if (editor_.block(exit).predecessors.size() > 1) editor_.split_edge(latch, 1);
  }

  void shape_arms(BlockId head, BlockId join) {
    editor_.origin = editor_.block(head).origin;
    for (BlockId& start : editor_.block(head).successors) {
      const ir::Block& arm = editor_.block(start);
      const bool is_empty =
          start != join && arm.instructions.empty() && arm.exit == ir::Block::Jump && arm.successors[0] == join;
      if (!is_empty || llvm::is_contained(editor_.block(join).predecessors, head)) continue;
      editor_.hand_over(std::exchange(start, join), head, join);
    }
    if (editor_.block(head).successors[0] == join) invert(head);
    const ValueId condition = editor_.block(head).condition;
    const BlockId second_arm = editor_.block(head).successors[1];
    const BlockId one = editor_.block(join).predecessors[0];
    const unsigned first = one != head && loops_.dominators.dominates(editor_.block(head).successors[0], one) ? 0 : 1;

    // With two arms, the lanes meet between them too.
    const BlockId middle = second_arm == join ? join : editor_.split_edge(editor_.block(join).predecessors[first], 0);
    if (middle != join) {
      editor_.block(head).successors[1] = middle;
      editor_.block(middle).predecessors.push_back(head);
      editor_.block(middle).exit = ir::Block::Branch;
      editor_.block(middle).condition = condition;
      editor_.block(middle).successors.push_back(second_arm);
      editor_.block(second_arm).predecessors = {middle};
    }

    const std::vector phis(editor_.phis(join).begin(), editor_.phis(join).end());
    for (const ValueId phi : phis) {
      const ir::Type type = editor_[phi].type;
      const ValueId chosen = editor_[phi].operands[first], other = editor_[phi].operands[1 - first];
      if (type.bits() == 1 && has_masks_) {
        // A mask is one register for all lanes, so each arm's is kept apart.
        const auto kept = [&](ValueId value, BlockId where, unsigned edge) {
          const BlockId home = divergence_.block_of[value];
          return home <= head ? value : carry(value, type, where, edge);
        };
        const ValueId a = kept(chosen, middle, middle == join ? first : 0), b = kept(other, join, 1 - first);
        const std::size_t size = editor_.block(join).instructions.size();
        editor_.replace(phi, editor_.select(join, condition, a, b));
        auto& instructions = editor_.block(join).instructions;
        std::rotate(instructions.begin() + editor_.phis(join).size(), instructions.begin() + size, instructions.end());
      } else if (middle != join && editor_[chosen].op.code != Undef) {
        const ValueId carried = carry(chosen, type, middle, 0);
        editor_[phi].operands[first] = carried;
      }
    }
  }

  /// A phi that has a value only on one of a block's two edges.
  ValueId carry(ValueId value, const ir::Type& type, BlockId where, unsigned edge) {
    std::array<ValueId, 2> operands{};
    operands[edge] = value;
    operands[1 - edge] = editor_.undefined(type.bits());
    return editor_.phi(where, type, operands);
  }

  Editor& editor_;
  const Loops& loops_;
  const Divergence& divergence_;
  const bool has_masks_;
  std::vector<std::pair<BlockId, BlockId>> joins_; // Each after its branch.
};

} // namespace

void shape_branches(Editor& editor, const Divergence& divergence, const Target& target) {
  Shaper(editor, divergence, target).run();
}

} // namespace egc
