#include "isel/prepare/editor.h"

#include "isel/permute.h"
#include "isel/prepare/loops.h"

#include <llvm/ADT/STLExtras.h>

namespace egc {

namespace {
// A phi is compared with this many of its block's first.
constexpr std::size_t max_twins = 16;
} // namespace

std::span<const ValueId> Editor::phis(BlockId id) const {
  const auto& all = function.blocks[id].instructions;
  return {all.begin(), llvm::find_if(all, [&](ValueId value) { return function.body[value].op.code != Phi; })};
}

const llvm::APInt* Editor::constant_of(ValueId id) const {
  const ir::Instruction& instruction = function.body[resolve(id)];
  return instruction.op.code == Constant ? &function.constants[instruction.index] : nullptr;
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
  for (ValueId id = replacements_.size(); id <= old; ++id) replacements_.push_back(id);
  replacements_[old] = resolve(with);
  has_replaced_ = true;
}

ValueId Editor::resolve(ValueId id) const {
  while (id < replacements_.size() && replacements_[id] != id) id = replacements_[id];
  return id;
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
  for (const BlockId successor : block(rest).successors) llvm::replace(block(successor).predecessors, id, rest);
  return rest;
}

BlockId Editor::split_edge(BlockId from, BlockId to) {
  const BlockId middle = add_block();
  block(middle) = {.exit = ir::Block::Jump, .origin = origin, .successors = {to}, .predecessors = {from}};
  llvm::replace(block(from).successors, to, middle);
  llvm::replace(block(to).predecessors, from, middle);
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

unsigned Editor::edge(BlockId from, BlockId to) const {
  const auto& predecessors = function.blocks[to].predecessors;
  return llvm::find(predecessors, from) - predecessors.begin();
}

llvm::SmallVector<ValueId, 4> Editor::detach(BlockId from, BlockId to) {
  const unsigned index = edge(from, to);
  const auto remove = [&](auto& list) { return std::exchange(list[index], list.back()); };
  llvm::SmallVector<ValueId, 4> operands;
  for (const ValueId id : phis(to)) {
    operands.push_back(remove(function.body[id].operands));
    function.body[id].operands.pop_back();
  }
  remove(block(to).predecessors);
  block(to).predecessors.pop_back();
  return operands;
}

void Editor::extend_phis(BlockId id, llvm::ArrayRef<ValueId> operands) {
  for (const auto [phi, operand] : llvm::zip(phis(id), operands)) function.body[phi].operands.push_back(operand);
}

void Editor::tidy() {
  renumber(reverse_post_order(function));
  remove_needless_phis();
  join_runs();
  settle();
}

void Editor::settle() {
  renumber(reverse_post_order(function));
  renumber(Loops(function).nested_order());
  settle_values();
}

void Editor::settle_values() {
  if (std::exchange(has_replaced_, false)) {
    for (ir::Block& each : function.blocks) {
      std::erase_if(each.instructions, [&](ValueId id) { return resolve(id) != id; });
      for (const ValueId id : each.instructions)
        for (ValueId& operand : function.body[id].operands) operand = resolve(operand);
      if (each.has_condition()) each.condition = resolve(each.condition);
    }
    for (ValueId& result : function.returned) result = resolve(result);
  }
  list_constants();
}

void Editor::list_constants() {
  const auto is_argument = [&](ValueId id) { return function.body[id].op.code == Argument; };
  for (ir::Block& each : function.blocks)
    std::erase_if(each.instructions, [&](ValueId id) {
      const bool is_constant = function.body[id].op.code == Constant || function.body[id].op.code == Undef;
      if (is_constant) unlisted_.push_back(id);
      return is_constant;
    });
  auto& first = block(0).instructions;
  first.insert(llvm::find_if_not(first, is_argument), unlisted_.begin(), unlisted_.end());
  unlisted_.clear();
}

void Editor::remove_needless_phis() {
  const auto same = [&](ValueId a, ValueId b) {
    return a == b || (constant_of(a) && constant_of(b) && *constant_of(a) == *constant_of(b)) ||
           (function.body[a].op.code == Undef && function.body[b].op.code == Undef);
  };
  const auto twin = [&](ValueId phi, std::span<const ValueId> others) {
    // An undefined operand may be the twin's too, but that could make a counter differ between lanes.
    const ir::Type& type = function.body[phi].type;
    const bool may_fill = type.is_vector || type.kind == ir::Type::Float || type.bits() > 64;
    const auto serves = [&](ValueId own, ValueId other) {
      return same(resolve(own), resolve(other)) || (may_fill && function.body[resolve(own)].op.code == Undef);
    };
    for (const ValueId other : others)
      if (other != phi && resolve(other) == other && function.body[other].bits == function.body[phi].bits &&
          std::ranges::equal(function.body[phi].operands, function.body[other].operands, serves))
        return other;
    return phi;
  };
  for (bool changed = true; std::exchange(changed, false);)
    for (BlockId id = 0; id < function.blocks.size(); ++id)
      for (const auto all = phis(id); const ValueId phi : all) {
        if (resolve(phi) != phi) continue;
        ValueId only = phi;
        const auto agrees = [&](ValueId operand) {
          operand = resolve(operand);
          if (only == phi) only = operand;
          return operand == phi || same(only, operand);
        };
        if (!llvm::all_of(function.body[phi].operands, agrees))
          only = twin(phi, all.first(std::min(all.size(), max_twins)));
        if (only == phi) continue;
        replace(phi, only);
        changed = true;
      }
}

void Editor::join_runs() {
  for (BlockId id = 0; id < function.blocks.size(); ++id)
    for (ir::Block& first = block(id); first.exit == ir::Block::Jump;) {
      const BlockId next = first.successors[0];
      if (block(next).predecessors.size() != 1) break;
      ir::Block second = std::exchange(block(next), {.exit = ir::Block::Unreachable});
      for (const BlockId successor : second.successors) llvm::replace(block(successor).predecessors, next, id);
      llvm::append_range(first.instructions, second.instructions);
      second.is_cold |= first.is_cold;
      second.instructions = std::move(first.instructions);
      second.predecessors = std::move(first.predecessors);
      first = std::move(second);
    }
}

/// Keeps only the given blocks.
void Editor::renumber(std::span<const BlockId> order) {
  if (order.size() == function.blocks.size() && std::ranges::is_sorted(order)) return;
  std::vector<BlockId> number(function.blocks.size(), no_block);
  for (BlockId i = 0; i < order.size(); ++i) number[order[i]] = i;

  for (const BlockId id : order) {
    for (std::size_t i = block(id).predecessors.size(); i-- > 0;)
      if (number[block(id).predecessors[i]] == no_block) detach(block(id).predecessors[i], id);
    for (BlockId& other : llvm::concat<BlockId>(block(id).successors, block(id).predecessors)) other = number[other];
  }
  keep_in_order(function.blocks, number, order.size());
  if (llvm::none_of(function.blocks, [](const ir::Block& kept) { return kept.exit == ir::Block::Return; }))
    function.returned.clear();
}

} // namespace egc
