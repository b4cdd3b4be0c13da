#include "isel/prepare/passes.h"
#include "isel/prepare/uses.h"

namespace egc {

void remove_dead_code(ir::Function& function) {
  const std::vector<bool> live = find_live(function);
  for (ir::Block& block : function.blocks)
    std::erase_if(block.instructions, [&](ValueId id) { return !live[id] && function.body[id].op.code != Argument; });
}

} // namespace egc
