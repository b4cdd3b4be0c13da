#include "core/ir/address_spaces.h"
#include "isel/prepare/builder.h"
#include "isel/prepare/memory/objects.h"
#include "isel/prepare/memory/passes.h"

namespace egc {

namespace {

constexpr unsigned short_pointer_bits = 32, max_depth = 16;

std::optional<unsigned> space_of(const ir::Function& function, Object object) {
  if (object.kind == StackAddress) return function.stack_slots[object.index].address_space;
  if (object.kind == SymbolAddress) return function.symbols[object.index].address_space;
  if (object.kind != Argument) return {};
  const unsigned space = function.arguments[object.index].type.address_space;
  // A host has no pointer into a window.
  return space == amdgpu::flat_space && function.is_kernel ? amdgpu::global_space : space;
}

/// The low half of a generic pointer, which is computed without the cast where that is in sight.
ValueId shorten(Editor& editor, Builder& builder, ValueId pointer, unsigned depth = 0) {
  const ir::Instruction step = editor[pointer];
  if (step.op.code == Concat) return step.operands[0];
  if (depth < max_depth && step.op.code == Add)
    return builder.advance(shorten(editor, builder, step.operands[0], depth + 1), step.operands[1]);
  // An access is never of the null pointer that a cast tests for.
  if (step.op.code == Select && editor.constant_of(step.operands[1]) != nullptr)
    return shorten(editor, builder, step.operands[2], depth + 1);
  return builder.resize(pointer, short_pointer_bits);
}

} // namespace

void infer_spaces(Editor& editor, const Target& target) {
  if (target.flow_model() == FlowModel::Free) return;
  ir::Function& function = editor.function;
  const auto better_space = [&](const ir::Instruction& access) -> std::optional<unsigned> {
    if (access.effect == ir::Effect::None || !has_address(access) || Access(access.op).space != 0) return {};
    const auto space = space_of(function, object_of(function, access.operands[0]));
    return space == 0 ? std::nullopt : space;
  };
  if (std::ranges::none_of(function.body,
                           [&](const ir::Instruction& entry) { return better_space(entry).has_value(); }))
    return;
  Builder builder(editor);
  builder.rewrite([&](ValueId id) {
    const std::optional<unsigned> space = better_space(function.body[id]);
    if (!space) return false;

    ValueId pointer = function.body[id].operands[0];
    if (target.memory_kind(*space).pointer_bits == short_pointer_bits) pointer = shorten(editor, builder, pointer);
    ir::Instruction& access = function.body[id];
    access.operands[0] = pointer;
    access.op = Operator(access.op.code, access.op[0], builder.bits(pointer), access.op[2], *space);
    return false;
  });
}

} // namespace egc
