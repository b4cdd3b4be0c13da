#include "core/error.h"
#include "isel/prepare/frequencies.h"
#include "isel/prepare/funnel.h"
#include "isel/prepare/nesting.h"
#include "isel/prepare/passes.h"
#include "isel/prepare/shaping.h"
#include "isel/prepare/variables.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>

namespace egc {

namespace {

/// Lanes that part must have somewhere to meet, so dead ends and endless loops get an edge to the return.
void join_ends(Editor& editor) {
  const Loops& loops = editor.loops();
  if (loops.irreducible != no_block)
    throw Error("irreducible control flow, a loop with two entries, is not supported on this target");
  const BlockId count = editor.function.blocks.size();
  std::vector<bool> has_exit(count);
  for (BlockId from = 0; from < count; ++from)
    for (const BlockId to : editor.block(from).successors)
      for (const BlockId loop : loops.left(from, to)) has_exit[loop] = true;
  const BlockId end = editor.add_block();
  editor.block(end).exit = ir::Block::Return;
  for (BlockId id = 0; id < count; ++id) {
    if (editor.block(id).successors.empty()) editor.jump(id, end);
    if (!loops.is_header(id) || has_exit[id]) continue;
    const BlockId latch = funnel(editor, edges_into(editor, id, [&](BlockId from) { return from >= id; }))[0];
    editor.block(id).predecessors.pop_back();
    editor.branch(latch, editor.constant({1, 1}), id, end);
  }
  editor.tidy();
}

/// Each lane keeps the values of its own last round of a Repeat, which takes a phi in a register of its own.
void add_exit_phis(Editor& editor, const Loops& loops, std::span<const BlockId> block_of, Flow& flow) {
  std::vector<BlockId> latch_of(flow.blocks.size(), no_block);
  for (BlockId id = 0; id < flow.blocks.size(); ++id)
    if (flow.blocks[id].exit == BlockExit::Repeat) latch_of[flow.blocks[id].edges[0].target] = id;
  llvm::DenseMap<ValueId, ValueId> after_loop;
  const auto leave = [&](ValueId value, BlockId latch) {
    const BlockId exit = editor.block(latch).successors[1];
    if (value == editor.block(latch).condition) return editor.constant({1, 0});
    if (editor[value].bits != 1) return editor.phi(exit, editor.type_of(value), {value});
    const ValueId word = editor.append(latch, Operator(ZExt, 1, 1, 32), {value});
    const ValueId phi = editor.phi(exit, editor.type_of(word), {word});
    const ValueId bit = editor.make(Operator(Ne, 1, 32), {phi, editor.constant({32, 0})});
    auto& instructions = editor.block(exit).instructions;
    instructions.insert(instructions.begin() + editor.phis(exit).size(), bit);
    return bit;
  };
  editor.rewrite_uses([&](ValueId value, BlockId user) {
    if (value >= block_of.size()) return value;
    for (const BlockId loop : loops.left(block_of[value], user)) {
      if (latch_of[loop] == no_block) continue;
      if (!after_loop.contains(value)) after_loop[value] = leave(value, latch_of[loop]);
      value = after_loop[value];
    }
    return value;
  });
  editor.settle();
  flow.divergent.resize(editor.function.body.size(), true);
}

BlockExit exit_of(Editor& editor, BlockId id, const Divergence& divergence) {
  const ir::Block& block = editor.block(id);
  if (block.exit == ir::Block::Indirect) return BlockExit::Indirect;
  if (block.exit != ir::Block::Branch)
    return block.exit == ir::Block::Jump     ? BlockExit::Jump
           : block.exit == ir::Block::Return ? BlockExit::Return
                                             : BlockExit::Unreachable;
  if (!divergence.branches[id]) return BlockExit::Branch;
  if (block.successors[0] <= id) return BlockExit::Repeat;
  return block.successors[0] > block.successors[1] ? BlockExit::Else : BlockExit::If;
}

/// No target has room for the lanes that wait at more levels, so this only spares the work of finding that out.
void refuse_deep_arms(std::span<const MachineBlock> blocks) {
  constexpr std::size_t most_levels = 4200;
  llvm::SmallVector<BlockId> joins;
  for (const auto [id, block] : llvm::enumerate(blocks)) {
    while (!joins.empty() && joins.back() <= id) joins.pop_back();
    if (block.exit == BlockExit::If || block.exit == BlockExit::Else) joins.push_back(block.edges[1].target);
    if (joins.size() > most_levels)
      throw Error("its divergent branches nest too deeply; each early exit counts as a level");
  }
}

} // namespace

Flow structure(Editor& editor, const Target& target) {
  const bool has_lanes = target.flow_model() != FlowModel::Free;
  if (has_lanes && editor.function.returned.empty()) join_ends(editor);
  const auto reshape = [&] { shape_branches(editor, nest_divergent_branches(editor, target), target); };
  // With masks, a variable that held uniform and divergent values would make them all divergent.
  if (target.flow_model() == FlowModel::Structured)
    reshape_without_crowding(editor, reshape);
  else if (has_lanes)
    reshape();

  const Loops& loops = editor.loops();
  const Divergence divergence(editor.function, loops, target);
  const Frequencies frequencies(editor.function, loops);
  Flow flow{.divergent = divergence.values};
  flow.blocks.reserve(editor.function.blocks.size());
  std::vector<BlockId> parents;
  parents.reserve(editor.function.blocks.size());
  for (BlockId id = 0; id < editor.function.blocks.size(); ++id) {
    MachineBlock& block = flow.blocks.emplace_back();
    block.exit = exit_of(editor, id, divergence);
    block.loop_depth = loops.depth(id);
    block.frequency = frequencies.of(id);
    if (block.exit == BlockExit::Indirect) block.destinations = editor.block(id).destinations;
    for (const BlockId to : editor.block(id).successors)
      block.edges.push_back({to, {}, frequencies.probability(id, block.edges.size())});
    if (block.exit == BlockExit::Else) {
      std::swap(block.edges[0], block.edges[1]);
      for (const ValueId phi : editor.phis(id)) flow.divergent[phi] = true;
    }
    const BlockId parent = loops.dominators.parent(id);
    const bool follows_repeat = id != 0 && flow.blocks[parent].exit == BlockExit::Repeat;
    parents.push_back(follows_repeat ? parents[loops.loop_of(parent)] : parent);
  }
  refuse_deep_arms(flow.blocks);
  flow.dominators = Dominators(std::move(parents));
  if (has_lanes && !loops.empty()) add_exit_phis(editor, loops, divergence.block_of, flow);
  return flow;
}

} // namespace egc
