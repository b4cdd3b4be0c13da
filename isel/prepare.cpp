#include "isel/prepare.h"

#include "isel/prepare/passes.h"

namespace egc {

Flow prepare(ir::Function& function, const Target& target) {
  Editor editor(function);
  const auto is_straight = [&] { return function.blocks.size() == 1 && function.blocks[0].exit == ir::Block::Return; };
  if (target.flow_model() != FlowModel::Free) inline_calls(editor);
  if (!is_straight()) {
    editor.tidy();
    fold_constants(editor);
    lower_switches(editor, target.flow_model());
  }
  lower_memory(editor, target);
  if (!is_straight()) flatten_branches(editor, target);
  improve_accesses(editor, target);
  if (is_straight()) return {.blocks = {{}}, .dominators = Dominators({0})};
  add_preheaders(editor);
  if (target.flow_model() != FlowModel::Free) reduce_strength(editor, target);
  return structure(editor, target);
}

} // namespace egc
