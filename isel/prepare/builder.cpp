#include "isel/prepare/builder.h"

#include "core/ir/call_site.h"

#include <bit>

namespace egc {

void Builder::visit(llvm::function_ref<bool(ValueId)> visitor) {
  llvm::SmallVector<ValueId, 64> visited;
  for (BlockId next = 0, count = editor_.function.blocks.size(); next < count; ++next) {
    block_ = next;
    visited.assign(editor_.block(next).instructions.begin(), editor_.block(next).instructions.end());
    editor_.block(next).instructions.clear();
    for (const ValueId id : visited) {
      if (editor_.has_replaced())
        for (ValueId& operand : editor_[id].operands) operand = editor_.resolve(operand);
      editor_.origin = editor_[id].origin;
      if (!visitor(id)) editor_.block(block_).instructions.push_back(id);
    }
  }
}

void Builder::rewrite(llvm::function_ref<bool(ValueId)> visitor) {
  visit(visitor);
  editor_.settle();
}

void Builder::replace_each(llvm::function_ref<Replacement(ValueId)> improve) {
  rewrite([&](ValueId id) {
    const Replacement better = improve(id);
    if (better) editor_.replace(id, *better);
    return better.has_value();
  });
}

ValueId Builder::add(ir::Instruction instruction) {
  const ValueId id = add(instruction.op, {});
  instruction.origin = editor_.origin;
  editor_[id] = std::move(instruction);
  return id;
}

ValueId Builder::binary(Primitive code, ValueId a, ValueId b) {
  return add(describe(code).shape == Shape::Bitwise ? Operator(code, bits(a)) : Operator(code, 1, bits(a)), {a, b});
}

ValueId Builder::slice(ValueId whole, unsigned offset, unsigned size) {
  return size == bits(whole) ? whole : add(Operator(Slice, 1, bits(whole), size, offset), {whole});
}

ValueId Builder::resize(ValueId value, unsigned size) {
  if (const llvm::APInt* fixed = editor_.constant_of(value)) return editor_.constant(fixed->zextOrTrunc(size));
  return size <= bits(value) ? slice(value, 0, size) : add(Operator(ZExt, 1, bits(value), size), {value});
}

/// Halves at a power of two where a part ends there, as the rules that split values do.
ValueId Builder::concat(llvm::ArrayRef<ValueId> parts) {
  if (parts.size() == 1) return parts[0];
  unsigned total = 0, count = 1;
  for (const ValueId part : parts) total += bits(part);
  for (unsigned size = bits(parts[0]); count + 1 < parts.size() && size < std::bit_ceil(total) / 2; ++count)
    size += bits(parts[count]);
  const ValueId low = concat(parts.take_front(count)), high = concat(parts.drop_front(count));
  return add(Operator(Concat, bits(low), bits(high)), {low, high});
}

ValueId Builder::advance(ValueId pointer, ValueId bytes) {
  const ValueId sum = binary(Add, pointer, resize(bytes, bits(pointer)));
  editor_[sum].promises = ir::KeepsObject;
  return sum;
}

ValueId Builder::advance_by(ValueId pointer, std::int64_t bytes) {
  return bytes == 0 ? pointer : advance(pointer, constant(bits(pointer), bytes));
}

ValueId Builder::load(ir::Instruction like, ValueId address, unsigned size, unsigned alignment) {
  like.op = Operator(Load, size, bits(address), alignment, Access(like.op).space);
  like.operands = {address};
  like.bits = size;
  like.padding = 0;
  like.alignment = alignment;
  like.effect = ir::Effect::Reads;
  return add(std::move(like));
}

ValueId Builder::store(ir::Instruction like, ValueId address, ValueId value, unsigned alignment) {
  like.op = Operator(Store, bits(value), bits(address), alignment, Access(like.op).space);
  like.operands = {address, value};
  like.bits = like.padding = 0;
  like.alignment = alignment;
  like.effect = ir::Effect::Writes;
  return add(std::move(like));
}

llvm::SmallVector<ValueId, 2> Builder::call(ir::CallSite site, llvm::ArrayRef<ValueId> operands) {
  std::vector<ir::CallSite>& sites = editor_.function.calls;
  const ValueId id = add({.op = Operator(Call),
                          .operands = {operands.begin(), operands.end()},
                          .effect = ir::Effect::Writes,
                          .index = std::uint32_t(sites.size())});
  llvm::SmallVector<ValueId, 2> results;
  for (const ir::Parameter& result : sites.emplace_back(std::move(site)).results) {
    results.push_back(add(Operator(CallResult, result.type.bits()), {id}));
    editor_[results.back()].index = results.size() - 1;
  }
  return results;
}

llvm::SmallVector<ValueId, 2> Builder::call_library(std::string name, llvm::ArrayRef<ValueId> operands,
                                                    llvm::ArrayRef<ir::Type> types, llvm::ArrayRef<ir::Type> results) {
  return call(ir::library_site(std::move(name), types, results), operands);
}

void Builder::repeat(ValueId initial, llvm::function_ref<Step(ValueId)> body) {
  const BlockId rest = split_here(), header = editor_.add_block();
  editor_.jump(std::exchange(block_, header), header);
  const ValueId phi = editor_.phi(header, editor_.type_of(initial), {initial});
  const Step step = body(phi);
  editor_[phi].operands.push_back(step.next);
  editor_.branch(std::exchange(block_, rest), step.again, header, rest);
}

void Builder::run_if(ValueId condition, llvm::function_ref<void()> body) {
  const BlockId rest = split_here(), arm = editor_.add_block();
  editor_.branch(std::exchange(block_, arm), condition, arm, rest);
  body();
  editor_.jump(std::exchange(block_, rest), rest);
}

} // namespace egc
