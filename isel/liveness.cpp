#include "isel/liveness.h"

#include "core/error.h"

#include <llvm/ADT/STLExtras.h>

namespace egc {
namespace {

constexpr BlockId nowhere = ~0U;

} // namespace

std::vector<std::span<MachineInstruction>> code_by_block(MachineFunction& function) {
  std::vector<std::span<MachineInstruction>> blocks;
  blocks.reserve(function.blocks.size());
  MachineInstruction* entry = function.instructions.data();
  for (MachineInstruction& instruction : function.instructions)
    if (instruction.role == MachineInstruction::Exit)
      blocks.emplace_back(std::exchange(entry, &instruction + 1), &instruction + 1);
  return blocks;
}

Lists<Incoming> incoming_edges(const MachineFunction& function) {
  std::vector<Lists<Incoming>::Entry> edges;
  edges.reserve(2 * function.blocks.size());
  for (BlockId block = 0; block < function.blocks.size(); ++block)
    for (unsigned edge = 0; edge < function.blocks[block].edges.size(); ++edge)
      edges.push_back({function.blocks[block].edges[edge].target, {block, edge}});
  return {function.blocks.size(), edges};
}

/// Walks up from each word's uses to its definition, which takes time in proportion to the answer.
Liveness::Liveness(const MachineFunction& function) : function_(function), live_in_(function.blocks.size(), {}) {
  if (function.blocks.size() == 1) return;
  std::vector<BlockId> defined_in(function.words.size(), nowhere);
  std::vector<Lists<BlockId>::Entry> foreign_uses;
  foreign_uses.reserve(function.words.size());
  BlockId block = 0;
  const auto define = [&](Word word) { defined_in[word] = block; };
  const auto use = [&](Word word) {
    if (word != no_word && defined_in[word] != block) foreign_uses.push_back({word, block});
  };
  for (const MachineInstruction& instruction : function.instructions) {
    if (instruction.role == MachineInstruction::Entry) llvm::for_each(function.blocks[block].parameters, define);
    for_each_word(instruction.inputs, use);
    for_each_word(instruction.results, define);
    if (instruction.role != MachineInstruction::Exit) continue;
    for (const MachineEdge& edge : function.blocks[block].edges) llvm::for_each(edge.arguments, use);
    ++block;
  }

  const Lists<BlockId> users(function.words.size(), foreign_uses);
  const Lists<Incoming> incoming = incoming_edges(function);
  std::vector<Lists<Word>::Entry> live;
  std::vector<Word> last_seen(function.blocks.size(), no_word);
  llvm::SmallVector<BlockId> pending;
  for (Word word = 0; word < function.words.size(); ++word) {
    for (pending.assign(users[word].begin(), users[word].end()); !pending.empty();) {
      block = pending.pop_back_val();
      if (block == defined_in[word] || std::exchange(last_seen[block], word) == word) continue;
      if (block == 0) throw Error("internal error: word {} is not defined on every path to its uses", word);
      live.push_back({block, word});
      for (const Incoming& edge : incoming[block]) pending.push_back(edge.block);
    }
  }
  live_in_ = {function.blocks.size(), live};
}

std::vector<Pressure> Liveness::peaks() const {
  std::vector<Pressure> peaks(function_.blocks.size());
  std::vector<BlockId> live_in_block(function_.words.size(), nowhere);
  BlockId block = peaks.size();
  Pressure live{};
  const auto revive = [&](Word word) {
    if (std::exchange(live_in_block[word], block) == block) return;
    const LocationId file = function_.words[word].file;
    peaks[block][file] = std::max(peaks[block][file], ++live[file]);
  };
  for (const MachineInstruction& instruction : llvm::reverse(function_.instructions)) {
    if (instruction.role == MachineInstruction::Exit) {
      live = {};
      for_each_live_out(--block, revive);
    }
    // A result needs a register even if nothing reads it.
    for_each_word(instruction.results, revive);
    for_each_word(instruction.results, [&](Word word) { --live[function_.words[word].file]; });
    for_each_word(instruction.inputs, revive);
  }
  return peaks;
}

} // namespace egc
