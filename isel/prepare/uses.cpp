#include "isel/prepare/uses.h"

namespace egc {

Uses::Uses(const ir::Function& function) : values_(function.body.size()), blocks_(function.body.size(), no_block) {
  for (BlockId id = 0; id < function.blocks.size(); ++id) {
    const ir::Block& block = function.blocks[id];
    for (const ir::ValueId user : block.instructions) {
      blocks_[user] = id;
      for (const ir::ValueId operand : function.body[user].operands) {
        ++values_[operand].count;
        values_[operand].user = user;
      }
    }
    if (block.has_condition()) ++values_[block.condition].count;
  }
  for (const ir::ValueId result : function.returned) ++values_[result].count;
}

} // namespace egc
