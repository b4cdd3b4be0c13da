#include "core/error.h"
#include "isel/prepare/builder.h"
#include "targets/x86/calls/builtins.h"
#include "targets/x86/calls/passes.h"
#include "targets/x86/frame.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

namespace egc::x86 {

void address_outgoing_areas(Editor& editor) {
  ir::Function& function = editor.function;
  const bool is_dynamic = uses_builtin(function, "alloca");
  llvm::DenseSet<ValueId> calls;
  llvm::DenseMap<ValueId, unsigned> copies; // The position of each `byval` argument.
  for (const ir::Block& block : function.blocks)
    for (const ValueId id : block.instructions) {
      if (editor[id].op.code != Call) continue;
      const ir::CallSite& site = function.calls[editor[id].index];
      const OutgoingArea area(site);
      if (area.bytes == 0) continue;
      if (is_dynamic && area.alignment > 16)
        throw Error("a 'byval' argument aligned to more than 16 is not supported beside an alloca of variable size");
      calls.insert(id);
      const ArgumentPlaces places = place_arguments(site);
      for (const auto [operand, parts] : llvm::zip(editor[id].operands, places.parts))
        if (parts[0].kind == Part::Object) copies[operand] = parts[0].position;
    }
  if (calls.empty()) return;

  Builder builder(editor);
  const auto area_address = [&] {
    return builder.call({.kind = ir::CallSite::Builtin,
                         .name = std::string(is_dynamic ? "llvm.stacksave" : outgoing_builtin),
                         .results = {{.type = {.kind = ir::Type::Pointer, .width = 64}}}},
                        {})[0];
  };
  builder.rewrite([&](ValueId id) {
    if (copies.contains(id)) editor.replace(id, builder.advance_by(area_address(), copies[id]));
    if (calls.contains(id)) {
      const ValueId address = area_address();
      editor[id].operands.push_back(address);
    }
    return false;
  });
}

void merge_slots(Editor& editor) {
  std::vector<ir::StackSlot>& slots = editor.function.stack_slots;
  if (slots.empty()) return;
  const std::vector<ir::StackSlot> declared = std::exchange(slots, {});
  llvm::DenseMap<std::uint32_t, std::uint32_t> numbers;
  for (const ir::Block& block : editor.function.blocks)
    for (const ValueId id : block.instructions) {
      if (editor[id].op.code != StackAddress) continue;
      const ir::StackSlot& slot = declared[editor[id].index];
      const auto [number, is_new] = numbers.try_emplace(slot.shares_with.value_or(editor[id].index), slots.size());
      if (is_new) slots.push_back({.bytes = 0, .alignment = 1, .address_space = slot.address_space});
      ir::StackSlot& merged = slots[editor[id].index = number->second];
      merged.bytes = std::max(merged.bytes, slot.bytes);
      merged.alignment = std::max(merged.alignment, slot.alignment);
      merged.has_array |= slot.has_array;
      merged.has_buffer |= slot.has_buffer;
    }
}

} // namespace egc::x86
