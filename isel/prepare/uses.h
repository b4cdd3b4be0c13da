#pragma once

#include "isel/flow.h"

namespace egc {

/// Where the values of a settled function stand, and what uses them. It does not follow later changes.
class Uses {
public:
  static constexpr ir::ValueId none = ~0U;

  explicit Uses(const ir::Function& function);

  /// By instructions, exits and the return.
  unsigned count(ir::ValueId value) const { return value < values_.size() ? values_[value].count : 0; }
  /// The instruction that holds a value's only use, or `none`.
  ir::ValueId sole_user(ir::ValueId value) const { return count(value) == 1 ? values_[value].user : none; }
  BlockId block_of(ir::ValueId value) const { return value < blocks_.size() ? blocks_[value] : no_block; }
  const std::vector<BlockId>& blocks() const { return blocks_; }
  bool leaves_block(ir::ValueId value) const { return count(value) > 0 && values_[value].leaves_block; }
  /// Whether a value stands in a block, and has one use.
  bool is_private(ir::ValueId value, BlockId block) const { return count(value) == 1 && block_of(value) == block; }

private:
  struct Entry {
    unsigned count = 0;
    ir::ValueId user = none;
    bool leaves_block = false;
  };
  std::vector<Entry> values_;
  std::vector<BlockId> blocks_;
};

} // namespace egc
