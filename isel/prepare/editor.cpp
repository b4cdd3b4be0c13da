#include "isel/prepare/editor.h"

#include <llvm/ADT/STLExtras.h>

#include <numeric>

namespace egc {

namespace {
// So few predecessors are searched faster than they are looked up.
constexpr std::size_t few_predecessors = 32;
} // namespace

std::span<const ValueId> Editor::phis(BlockId id) const {
  const auto& all = function.blocks[id].instructions;
  const auto is_phi = [&](ValueId value) { return function.body[value].op.code == Phi; };
  if (all.empty() || !is_phi(all[0])) return {};
  return {all.begin(), llvm::partition_point(all, is_phi)};
}

ir::Type Editor::type_of(ValueId id) const {
  const ir::Instruction& instruction = function.body[id];
  if (instruction.type.kind != ir::Type::Void) return instruction.type;
  return {.kind = ir::Type::Integer, .width = instruction.bits};
}

ValueId Editor::make(const Operator& op, llvm::ArrayRef<ValueId> operands, unsigned bits) {
  function.body.push_back({.op = op,
                           .operands = {operands.begin(), operands.end()},
                           .bits = std::uint16_t(op.code < primitive_count ? result_bits(op) : bits),
                           .origin = origin});
  return function.body.size() - 1;
}

ValueId Editor::append(BlockId where, const Operator& op, llvm::ArrayRef<ValueId> operands, unsigned bits) {
  return block(where).instructions.emplace_back(make(op, operands, bits));
}

ValueId Editor::constant(llvm::APInt value) {
  const ValueId id = unlisted_.emplace_back(make(Operator(Constant, value.getBitWidth()), {}));
  function.body[id].index = function.constants.size();
  function.constants.push_back(std::move(value));
  return id;
}

ValueId Editor::undefined(unsigned bits) {
  return unlisted_.emplace_back(make(Operator(Undef, bits), {}));
}

ValueId Editor::negation(BlockId where, ValueId condition) {
  return append(where, Operator(Xor, 1), {condition, constant({1, 1})});
}

ValueId Editor::select(BlockId where, ValueId condition, ValueId chosen, ValueId other) {
  chosen = resolve(chosen);
  other = resolve(other);
  if (chosen == other || function.body[other].op.code == Undef) return chosen;
  if (function.body[chosen].op.code == Undef) return other;
  return append(where, Operator(Select, 1, function.body[chosen].bits), {condition, chosen, other});
}

ValueId Editor::phi(BlockId where, const ir::Type& type, llvm::ArrayRef<ValueId> operands) {
  const ValueId id = make(Operator(Phi, type.bits()), operands);
  function.body[id].type = type;
  auto& instructions = block(where).instructions;
  instructions.insert(instructions.begin() + phis(where).size(), id);
  return id;
}

void Editor::replace(ValueId old, ValueId with) {
  with = resolve(with);
  cover_values(std::max(old, with) + 1);
  replacements_[old] = with;
  has_replaced_ = true;
}

void Editor::cover_values(std::size_t count) {
  const std::size_t covered = replacements_.size();
  if (count <= covered) return;
  replacements_.resize(function.body.size());
  std::iota(replacements_.begin() + covered, replacements_.end(), covered);
}

void Editor::rewrite_uses(llvm::function_ref<ValueId(ValueId, BlockId)> rewrite) {
  for (BlockId id = 0; id < function.blocks.size(); ++id) {
    // The function may add instructions.
    for (const ValueId user :
         llvm::SmallVector<ValueId, 32>(block(id).instructions.begin(), block(id).instructions.end()))
      for (std::size_t i = 0; i < function.body[user].operands.size(); ++i) {
        const BlockId where = function.body[user].op.code == Phi ? block(id).predecessors[i] : id;
        const ValueId operand = rewrite(function.body[user].operands[i], where);
        function.body[user].operands[i] = operand;
      }
    if (block(id).has_condition()) block(id).condition = rewrite(block(id).condition, id);
    if (block(id).exit == ir::Block::Return)
      for (ValueId& result : function.returned) result = rewrite(result, id);
  }
}

BlockId Editor::add_block() {
  function.blocks.push_back({.exit = ir::Block::Unreachable, .origin = origin});
  return function.blocks.size() - 1;
}

BlockId Editor::split(BlockId id, std::size_t position) {
  const BlockId rest = add_block();
  std::swap(block(id), block(rest));
  std::swap(block(id).predecessors, block(rest).predecessors);
  std::swap(block(id).instructions, block(rest).instructions);
  block(rest).instructions.assign(block(id).instructions.begin() + position, block(id).instructions.end());
  block(id).instructions.resize(position);
  for (const BlockId successor : block(rest).successors) hand_over(id, rest, successor);
  return rest;
}

BlockId Editor::split_edge(BlockId from, unsigned position) {
  const BlockId middle = add_block(), to = std::exchange(block(from).successors[position], middle);
  block(middle) = {.exit = ir::Block::Jump, .origin = origin, .successors = {to}, .predecessors = {from}};
  hand_over(from, middle, to);
  return middle;
}

void Editor::jump(BlockId from, BlockId to) {
  block(from).exit = ir::Block::Jump;
  block(from).successors = {to};
  block(to).predecessors.push_back(from);
}

void Editor::branch(BlockId from, ValueId condition, BlockId taken, BlockId other) {
  block(from).exit = ir::Block::Branch;
  block(from).condition = condition;
  block(from).successors = {taken, other};
  block(from).weights.clear();
  for (const BlockId to : {taken, other}) block(to).predecessors.push_back(from);
}

unsigned Editor::edge(BlockId from, BlockId to) {
  const auto& predecessors = block(to).predecessors;
  const unsigned count = predecessors.size();
  if (count <= few_predecessors) return llvm::find(predecessors, from) - predecessors.begin();
  unsigned found = edge_hints_.lookup({from, to});
  if (found < count && predecessors[found] == from) return found;
  // Edges are added at the end, so this notes all the new ones.
  found = count;
  for (unsigned i = count; i-- > 0;) {
    if (predecessors[i] == from) found = i;
    if (std::exchange(edge_hints_[{predecessors[i], to}], i) == i && found != count) break;
  }
  return found;
}

void Editor::hand_over(BlockId from, BlockId heir, BlockId to) {
  auto& predecessors = block(to).predecessors;
  const unsigned index = edge(from, to);
  if (index == predecessors.size()) return;
  predecessors[index] = heir;
  if (predecessors.size() > few_predecessors) edge_hints_[{heir, to}] = index;
}

llvm::SmallVector<ValueId, 4> Editor::detach(BlockId from, BlockId to) {
  const unsigned index = edge(from, to);
  llvm::SmallVector<ValueId, 4> operands;
  for (const ValueId id : phis(to)) {
    auto& all = function.body[id].operands;
    operands.push_back(std::exchange(all[index], all.back()));
    all.pop_back();
  }
  hand_over(from, block(to).predecessors.back(), to);
  block(to).predecessors.pop_back();
  return operands;
}

void Editor::extend_phis(BlockId id, llvm::ArrayRef<ValueId> operands) {
  for (const auto [phi, operand] : llvm::zip(phis(id), operands)) function.body[phi].operands.push_back(operand);
}

} // namespace egc
