#pragma once

#include "isel/prepare/loops.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLFunctionalExtras.h>

namespace egc {

using ir::ValueId;

/// Changes a function's blocks and instructions. Until `tidy`, blocks may be unreachable or out of order, replaced
/// values may still be named, and new constants are in no block.
class Editor {
public:
  explicit Editor(ir::Function& function) : function(function) {}

  ir::Instruction& operator[](ValueId id) { return function.body[id]; }
  ir::Block& block(BlockId id) { return function.blocks[id]; }
  std::span<const ValueId> phis(BlockId id) const;
  /// Null unless the value is a constant.
  const llvm::APInt* constant_of(ValueId id) const {
    const ir::Instruction& instruction = function.body[resolve(id)];
    return instruction.op.code == Constant ? &function.constants[instruction.index] : nullptr;
  }
  /// Of the function as it was last settled. They last until it is settled with other edges.
  const Loops& loops() { return loops_ ? *loops_ : loops_.emplace(function); }

  /// What a phi of a value should take it for. The IR keeps no types, so this goes by the operator.
  ir::Type type_of(ValueId id) const;

  /// An instruction that no block lists yet. The size is needed only for an operation of the rule files.
  ValueId make(const Operator& op, llvm::ArrayRef<ValueId> operands, unsigned bits = 0);
  ValueId append(BlockId where, const Operator& op, llvm::ArrayRef<ValueId> operands, unsigned bits = 0);
  ValueId constant(llvm::APInt value);
  ValueId undefined(unsigned bits);
  ValueId negation(BlockId where, ValueId condition);
  ValueId select(BlockId where, ValueId condition, ValueId chosen, ValueId other);
  /// With an operand for each predecessor that the block has or will have.
  ValueId phi(BlockId where, const ir::Type& type, llvm::ArrayRef<ValueId> operands);
  /// Makes all users of a value use another, and drops it.
  void replace(ValueId old, ValueId with);
  ValueId resolve(ValueId id) const {
    // Each step halves the way for the next call.
    while (id < replacements_.size() && replacements_[id] != id)
      id = replacements_[id] = replacements_[replacements_[id]];
    return id;
  }
  /// Whether a value has been replaced since the function was last settled.
  bool has_replaced() const { return has_replaced_; }
  /// Sets each operand to what a function of it and of the using block gives. A phi uses it in a predecessor.
  void rewrite_uses(llvm::function_ref<ValueId(ValueId, BlockId)> rewrite);

  BlockId add_block();
  /// Moves the instructions from `position` on, and the exit, to a new block. The old one is left with no exit.
  BlockId split(BlockId id, std::size_t position);
  /// Puts a new block on the edge to the successor at a position. The exit must not be a Switch.
  BlockId split_edge(BlockId from, unsigned position);
  /// These give a block its exit, and add it to the end of each target's predecessors.
  void jump(BlockId from, BlockId to);
  void branch(BlockId from, ValueId condition, BlockId taken, BlockId other);
  /// A block's place among another's predecessors.
  unsigned edge(BlockId from, BlockId to);
  /// Puts `heir` in the place of `from` among a block's predecessors, if that is still there.
  void hand_over(BlockId from, BlockId heir, BlockId to);
  /// Removes a predecessor, and gives the operands that the phis had for it.
  llvm::SmallVector<ValueId, 4> detach(BlockId from, BlockId to);
  /// Gives the phis their operands for the last predecessor.
  void extend_phis(BlockId id, llvm::ArrayRef<ValueId> operands);

  /// Drops unreachable blocks and needless phis, joins straight runs of blocks, and orders them as MachineFunction
  /// does. It renumbers blocks, but not values.
  void tidy();
  /// The part of `tidy` that keeps all reachable blocks and phis. It does only what the changes call for, and leaves
  /// the constants in the first block, where they are available everywhere.
  void settle();

  ir::Function& function;
  std::uint32_t origin = 0; // For what is added.

private:
  void cover_values(std::size_t count);

  // tidying.cpp
  bool has_settled_edges() const;
  void apply_replacements();
  void list_constants();
  std::vector<BlockId> isolate(std::span<const BlockId> kept);
  void renumber(std::span<const BlockId> order);

  mutable std::vector<ValueId> replacements_; // It also covers every value that is the replacement of another.
  llvm::SmallVector<ValueId, 32> unlisted_;
  bool has_replaced_ = false, has_gathered_constants_ = false;
  llvm::SmallVector<BlockId, 32> settled_edges_{0}; // For each block, the number of its successors and then these.
  std::optional<Loops> loops_;
  /// Where the edges into blocks with many predecessors were last seen.
  llvm::DenseMap<std::pair<BlockId, BlockId>, unsigned> edge_hints_;
};

constexpr ir::Type condition_type{.kind = ir::Type::Integer, .width = 1};

} // namespace egc
