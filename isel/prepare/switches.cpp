#include "isel/prepare/passes.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>

namespace egc {

namespace {

// A search ends in a run of tests no longer than this.
constexpr std::size_t max_tests = 3;

/// The values from `low` to `high` go to one block.
struct Range {
  llvm::APInt low, high;
  BlockId target;
};

class SwitchLowering {
public:
  SwitchLowering(Editor& editor, BlockId id)
      : editor_(editor), value_(editor.block(id).condition), width_(editor[value_].bits) {
    ir::Block& block = editor.block(id);
    editor.origin = block.origin;
    default_ = block.successors[0];
    for (const BlockId target : block.successors)
      if (!phi_operands_.contains(target)) phi_operands_[target] = editor.detach(id, target);
    std::vector<Range> cases;
    for (const auto [constant, target] : llvm::zip(block.cases, llvm::drop_begin(block.successors)))
      if (target != default_)
        cases.push_back({editor.function.constants[constant], editor.function.constants[constant], target});
    block.cases.clear();
    std::ranges::sort(cases, [](const Range& a, const Range& b) { return a.low.ult(b.low); });
    for (const Range& next : cases) {
      if (!ranges_.empty() && ranges_.back().target == next.target && ranges_.back().high + 1 == next.low)
        ranges_.back().high = next.high;
      else
        ranges_.push_back(next);
    }
  }

  void search(BlockId from) { search(from, ranges_); }
  void test_each_target(BlockId from) { test_each_target(from, ranges_); }

private:
  void search(BlockId from, std::span<const Range> ranges) {
    if (ranges.size() <= max_tests) return test_each_target(from, ranges);
    const std::size_t half = ranges.size() / 2;
    const BlockId low = editor_.add_block(), high = editor_.add_block();
    editor_.branch(from, compare(from, Ult, value_, ranges[half].low), low, high);
    search(low, ranges.first(half));
    search(high, ranges.subspan(half));
  }

  void test_each_target(BlockId from, std::span<const Range> ranges) {
    llvm::MapVector<BlockId, llvm::SmallVector<const Range*, 2>> by_target;
    for (const Range& range : ranges) by_target[range.target].push_back(&range);
    for (const auto& [target, group] : by_target) {
      ValueId condition = test(from, *group[0]);
      for (const Range* range : llvm::drop_begin(group))
        condition = editor_.append(from, Operator(Or, 1), {condition, test(from, *range)});
      const BlockId next = editor_.add_block();
      editor_.branch(from, condition, target, next);
      editor_.extend_phis(target, phi_operands_[target]);
      from = next;
    }
    editor_.jump(from, default_);
    editor_.extend_phis(default_, phi_operands_[default_]);
  }

  ValueId test(BlockId where, const Range& range) {
    if (range.low == range.high) return compare(where, Eq, value_, range.low);
    const ValueId offset = editor_.append(where, Operator(Sub, 1, width_), {value_, editor_.constant(range.low)});
    return compare(where, Ule, offset, range.high - range.low);
  }

  ValueId compare(BlockId where, Primitive code, ValueId value, const llvm::APInt& limit) {
    return editor_.append(where, Operator(code, 1, width_), {value, editor_.constant(limit)});
  }

  Editor& editor_;
  ValueId value_;
  unsigned width_;
  BlockId default_;
  std::vector<Range> ranges_;
  llvm::DenseMap<BlockId, llvm::SmallVector<ValueId, 4>> phi_operands_;
};

} // namespace

void lower_switches(Editor& editor, FlowModel model) {
  bool changed = false;
  for (BlockId id = 0; id < editor.function.blocks.size(); ++id) {
    if (editor.block(id).exit != ir::Block::Switch) continue;
    SwitchLowering lowering(editor, id);
    model == FlowModel::Free ? lowering.search(id) : lowering.test_each_target(id);
    changed = true;
  }
  if (changed) editor.tidy();
}

} // namespace egc
