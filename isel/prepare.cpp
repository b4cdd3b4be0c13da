#include "isel/prepare.h"

#include "core/error.h"

namespace egc {

Flow prepare(ir::Function& function, const Target&) {
  if (function.blocks.size() > 1 || function.blocks[0].exit != ir::Block::Return)
    throw Error("control flow is not supported");
  return {.blocks = {{}}, .dominators = Dominators({0})};
}

} // namespace egc
