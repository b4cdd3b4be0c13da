#include "targets/evergreen/edges.h"

#include "isel/allocate/arguments.h"
#include "isel/liveness.h"
#include "isel/splice.h"

#include <llvm/ADT/IntEqClasses.h>
#include <llvm/ADT/STLExtras.h>

namespace egc::evergreen {

namespace {

/// Parameters and their arguments get one channel, except where a fetch or store has given them different ones.
void choose_channels(MachineFunction& code, unsigned free_channels) {
  llvm::IntEqClasses webs(code.words.size());
  // Only a join shortens the way to the leader.
  const auto channel_of = [&](Word word) -> std::int8_t& {
    return code.words[webs.join(word, webs.findLeader(word))].channel;
  };
  std::vector<Word> members;
  // Inner loops' edges come first, since a copy costs most there.
  std::vector<const MachineBlock*> blocks;
  for (const MachineBlock& block : code.blocks) blocks.push_back(&block);
  std::ranges::sort(blocks, {}, [](const MachineBlock* block) { return std::pair(~block->loop_depth, block); });
  for (const MachineBlock* block : blocks)
    for (const MachineEdge& edge : block->edges)
      for (const auto [argument, parameter] : llvm::zip(edge.arguments, code.blocks[edge.target].parameters)) {
        members.push_back(parameter);
        if (argument == no_word) continue;
        const std::int8_t given = channel_of(argument), wanted = channel_of(parameter);
        if (given >= 0 && wanted >= 0 && given != wanted) continue;
        members.push_back(argument);
        channel_of(webs.join(argument, parameter)) = std::max(given, wanted);
      }

  // X is needed for addresses.
  llvm::SmallVector<unsigned, channels> taken(free_channels);
  taken[0] = 2;
  for (const Word word : members) {
    std::int8_t& channel = channel_of(word);
    if (channel < 0) ++taken[channel = std::int8_t(std::ranges::min_element(taken) - taken.begin())];
    code.words[word].channel = channel;
  }
}

/// Finds the arguments whose registers are settled before their parameters', or are still needed by those.
class Rivals {
public:
  Rivals(MachineFunction& code, const Liveness& liveness)
      : code_(code), liveness_(liveness), incoming_(incoming_edges(code)), block_of_(code.words.size()) {
    for (const auto [id, instructions] : llvm::enumerate(code_by_block(code))) {
      for (const Word parameter : code.blocks[id].parameters) block_of_[parameter] = id;
      for (const MachineInstruction& instruction : instructions)
        for_each_word(instruction.results, [&, id = id](Word word) { block_of_[word] = id; });
    }
  }

  bool needs_copy(BlockId from, const MachineEdge& edge, unsigned index) const {
    const Word argument = edge.arguments[index], parameter = code_.blocks[edge.target].parameters[index];
    if (argument == no_word || argument == parameter || argument >= block_of_.size()) return false;
    const BlockId home = block_of_[argument];
    if (edge.target <= from)
      return home < edge.target || is_parameter_of(edge.target, argument) || outlives(parameter, home);
    if (const MachineBlock& block = code_.blocks[from]; block.exit == BlockExit::Repeat)
      return is_parameter_of(block.edges[0].target, argument);
    const Incoming first = incoming_[edge.target].front();
    const Word earlier = code_.blocks[first.block].edges[first.edge].arguments[index];
    return first.block != from && home <= first.block && earlier != no_word && earlier != argument;
  }

private:
  bool is_parameter_of(BlockId block, Word word) const {
    return block_of_[word] == block && llvm::is_contained(code_.blocks[block].parameters, word);
  }
  bool outlives(Word word, BlockId block) const {
    return llvm::any_of(code_.blocks[block].edges, [&](const MachineEdge& edge) {
      return std::ranges::binary_search(liveness_.live_in(edge.target), word);
    });
  }

  const MachineFunction& code_;
  const Liveness& liveness_;
  const Lists<Incoming> incoming_;
  std::vector<BlockId> block_of_;
};

} // namespace

void settle_edges(MachineFunction& code, const Isa& isa, unsigned free_channels) {
  if (code.blocks.size() == 1) return;
  choose_channels(code, free_channels);
  const Liveness liveness(code);
  const Rivals rivals(code, liveness);
  separate_arguments(code, liveness, {});

  Splice splice(code);
  BlockId id = 0;
  for (MachineInstruction& instruction : code.instructions) {
    if (instruction.role == MachineInstruction::Rename && !instruction.inputs.empty())
      instruction = isa.make_move(instruction.results[0].words[0], instruction.inputs[0]);
    if (instruction.role == MachineInstruction::Exit) {
      for (MachineEdge& edge : code.blocks[id].edges)
        for (auto [index, argument] : llvm::enumerate(edge.arguments)) {
          if (!rivals.needs_copy(id, edge, index)) continue;
          const Word original = std::exchange(argument, code.add_word(isa.gpr));
          code.words[argument].channel = code.words[original].channel;
          splice.insert_before(instruction, isa.make_move(argument, word_operand(isa.gpr, original)));
        }
      ++id;
    }
  }
  splice.apply();
}

} // namespace egc::evergreen
