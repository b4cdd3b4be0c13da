#include "isel/prepare/uses.h"

namespace egc {

Uses::Uses(const ir::Function& function) : values_(function.body.size()), blocks_(function.body.size(), no_block) {
  for (BlockId id = 0; id < function.blocks.size(); ++id)
    for (const ir::ValueId value : function.blocks[id].instructions) blocks_[value] = id;
  const auto note = [&](ir::ValueId value, ir::ValueId user, BlockId where) {
    Entry& entry = values_[value];
    entry = {entry.count + 1, user, entry.leaves_block || where != blocks_[value]};
  };
  for (BlockId id = 0; id < function.blocks.size(); ++id) {
    const ir::Block& block = function.blocks[id];
    for (const ir::ValueId user : block.instructions)
      for (const ir::ValueId operand : function.body[user].operands) note(operand, user, id);
    if (block.has_condition()) note(block.condition, none, id);
    if (block.exit == ir::Block::Return)
      for (const ir::ValueId result : function.returned) note(result, none, id);
  }
}

} // namespace egc
