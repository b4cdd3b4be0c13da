#include "isel/prepare/memory/passes.h"
#include "isel/prepare/passes.h"

namespace egc {

namespace {

/// A promoted slot may have held the pointer to another. Chains that are longer than this stay in memory.
constexpr unsigned most_rounds = 16;

void resolve_pointers(Editor& editor, const Target& target) {
  unsigned round = 0;
  do {
    infer_spaces(editor, target);
    remove_dead_code(editor.function);
  } while (round++ < most_rounds && promote_slots(editor, target));
}

/// Those that were promoted, and those that were never used, take no room in the frame.
void empty_unnamed_slots(ir::Function& function) {
  if (function.stack_slots.empty()) return;
  std::vector<bool> is_named(function.stack_slots.size());
  for (const ir::Block& block : function.blocks)
    for (const ValueId id : block.instructions)
      if (function.body[id].op.code == StackAddress) is_named[function.body[id].index] = true;
  for (std::size_t i = 0; i < is_named.size(); ++i)
    if (!is_named[i]) function.stack_slots[i] = {.bytes = 0, .alignment = 1};
}

} // namespace

void lower_memory(Editor& editor, const Target& target) {
  expand_ranges(editor, target);
  resolve_pointers(editor, target);
  if (expand_atomics(editor, target)) resolve_pointers(editor, target);
  empty_unnamed_slots(editor.function);
  target.expand_unselectable(editor);
}

void improve_accesses(Editor& editor, const Target& target) {
  expose_offsets(editor, target);
  merge_accesses(editor, target);
  trim_loads(editor, target);
}

} // namespace egc
