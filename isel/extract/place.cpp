#include "isel/extract/place.h"

#include "core/error.h"
#include "isel/lists.h"

#include <llvm/ADT/STLExtras.h>

#include <forward_list>

namespace egc {

namespace {

bool is_removable(const MachineInstruction& instruction) {
  return instruction.role == MachineInstruction::Real && instruction.writes_state == no_state;
}

/// Copies of wide values go a unit at a time, and views may then use only some of the units. Simplification may leave
/// a block's parameter with no user but itself.
void remove_unused_parameters(MachineFunction& code) {
  if (llvm::all_of(code.blocks, [](const MachineBlock& block) { return block.parameters.empty(); })) return;
  std::vector<Lists<Word>::Entry> needs;
  needs.reserve(code.instructions.size());
  std::vector<Word> work;
  for (const MachineInstruction& instruction : code.instructions)
    for_each_word(instruction.inputs, [&](Word input) {
      if (!is_removable(instruction)) return work.push_back(input);
      for_each_word(instruction.results, [&](Word result) { needs.push_back({result, input}); });
    });
  for (const MachineBlock& block : code.blocks)
    for (const MachineEdge& edge : block.edges)
      for (const auto [parameter, argument] : llvm::zip(code.blocks[edge.target].parameters, edge.arguments))
        if (argument != no_word) needs.push_back({parameter, argument});
  const Lists<Word> sources(code.words.size(), needs);
  std::vector<bool> used(code.words.size());
  while (!work.empty()) {
    const Word word = work.back();
    work.pop_back();
    if (!used[word]) llvm::append_range(work, sources[word]);
    used[word] = true;
  }
  for (MachineBlock& block : code.blocks)
    for (MachineEdge& edge : block.edges)
      llvm::erase_if(edge.arguments, [&](const Word& argument) {
        return !used[code.blocks[edge.target].parameters[&argument - edge.arguments.data()]];
      });
  for (MachineBlock& block : code.blocks) llvm::erase_if(block.parameters, [&](Word word) { return !used[word]; });
}

/// Click's global code motion: going from users to operands, each instruction takes the block of least loop depth
/// between its operands and its uses.
class Placer {
public:
  Placer(MachineFunction& code, const Flow& flow, const RegisterFiles& files)
      : code_(code), dominators_(flow.dominators), files_(files) {
    uses_.reserve(2 * code.words.size()); // Copies add words, and a growing vector would copy these lists.
    uses_.resize(code.words.size());
  }

  void run(std::span<const Freedom> freedoms) {
    placed_.reserve(code_.instructions.size());
    for (BlockId block = 0; block < code_.blocks.size(); ++block)
      for (MachineEdge& edge : code_.blocks[block].edges)
        for (Word& argument : edge.arguments)
          if (argument != no_word) uses_[argument].push_back({block, &argument, true});
    const std::vector<BlockId> pinned_flags = find_pinned_flags(freedoms);
    for (std::size_t i = code_.instructions.size(); i-- > 0;) {
      Freedom freedom = freedoms[i];
      if (code_.blocks.size() > 1 && is_one_thread_) {
        for_each_word(code_.instructions[i].inputs,
                      [&](Word word) { freedom.is_pinned |= pinned_flags[word] == freedom.earliest; });
        repeat_for_other_paths(code_.instructions[i], freedom);
      } else if (code_.blocks.size() > 1) {
        repeat_for_other_arms(code_.instructions[i], freedom);
      }
      place(code_.instructions[i], freedom);
    }
    const Lists<MachineInstruction*> by_block(code_.blocks.size(), placed_);
    std::vector<MachineInstruction> ordered;
    ordered.reserve(placed_.size());
    for (BlockId block = 0; block < code_.blocks.size(); ++block)
      for (MachineInstruction* instruction : llvm::reverse(by_block[block])) ordered.push_back(std::move(*instruction));
    code_.instructions = std::move(ordered);
  }

private:
  struct Use {
    BlockId block;
    Word* word;
    bool is_argument = false;
  };

  bool is_flag(Word word) const { return files_[code_.words[word].file].kind == RegisterFile::Flags; }
  BlockId common(BlockId a, BlockId b) const {
    return a == no_block ? b : b == no_block ? a : dominators_.common(a, b);
  }

  void for_each_use(const MachineInstruction& instruction, auto visit) const {
    for_each_word(instruction.results, [&](Word word) { llvm::for_each(uses_[word], visit); });
  }

  bool is_part_of_users(const MachineInstruction& instruction) const {
    return is_one_thread_ && instruction.results.size() == 1 &&
           instruction.results[0].kind == MachineOperand::Registers &&
           files_[instruction.results[0].location].kind == RegisterFile::Unallocated;
  }

  /// The block of each flag that cannot be computed again elsewhere. Its readers had better stay there.
  std::vector<BlockId> find_pinned_flags(std::span<const Freedom> freedoms) const {
    std::vector<BlockId> blocks(code_.words.size(), no_block);
    for (const auto [instruction, freedom] : llvm::zip(code_.instructions, freedoms)) {
      bool is_pinned = freedom.is_pinned;
      const BlockId block = freedom.earliest;
      for_each_word(instruction.inputs, [&](Word word) { is_pinned |= blocks[word] == block; });
      for_each_word(instruction.results, [&](Word word) {
        if (is_pinned && is_flag(word)) blocks[word] = block;
      });
    }
    return blocks;
  }

  void place(MachineInstruction& instruction, const Freedom& freedom) {
    BlockId latest = no_block;
    const bool is_repeated =
        is_constant(instruction) && instruction.results.size() == 1 && instruction.results[0].words.size() == 1;
    for_each_use(instruction, [&](const Use& use) {
      if (is_repeated && use.is_argument && code_.blocks[use.block].exit != BlockExit::Else)
        repeat(instruction, use);
      else
        latest = common(latest, use.block);
    });
    if (latest == no_block && is_removable(instruction)) return;
    put(instruction, freedom.is_pinned
                         ? freedom.earliest
                         : limit_hoisting(instruction, choose(instruction, freedom, latest), freedom, latest));
  }

  /// Where nothing can be spilled, what is taken out of loops may fill only a quarter of the registers.
  BlockId limit_hoisting(const MachineInstruction& instruction, BlockId chosen, const Freedom& freedom,
                         BlockId latest) {
    const auto depth = [&](BlockId block) { return code_.blocks[block].loop_depth; };
    if (is_one_thread_ || depth(chosen) >= std::min(depth(latest), depth(freedom.written_in)) ||
        code_.blocks[latest].exit == BlockExit::Else)
      return chosen;
    bool fits = true;
    for_each_word(instruction.results, [&](Word word) {
      const RegisterFile& file = files_[code_.words[word].file];
      if (file.kind == RegisterFile::Ordinary && !file.spill_file) fits = ++hoisted_words_ <= file.order.size() / 4;
    });
    return fits ? chosen : latest;
  }

  void put(MachineInstruction& instruction, BlockId block) {
    placed_.push_back({block, &instruction});
    for (MachineOperand& input : instruction.inputs)
      for (Word& word : input.words)
        if (word != no_word) uses_[word].push_back({block, &word});
  }

  /// Whether two blocks are the two arms of one branch, so that code which both need may as well precede it.
  bool are_opposite(BlockId a, BlockId b) const {
    const BlockId above = dominators_.parent(b);
    return dominators_.parent(a) == (code_.blocks[above].exit == BlockExit::Else ? dominators_.parent(above) : above) &&
           leads_to(dominators_.parent(a), a) && leads_to(above, b) && code_.blocks[above].exit != BlockExit::If;
  }
  bool leads_to(BlockId from, BlockId to) const {
    return llvm::any_of(code_.blocks[from].edges, [&](const MachineEdge& edge) { return edge.target == to; });
  }

  /// Where the IR computed one value in separate arms, a place above them all would be on paths that need it in none.
  void repeat_for_other_arms(const MachineInstruction& instruction, Freedom freedom) {
    if (freedom.is_pinned || !is_removable(instruction) || is_constant(instruction)) return;
    const BlockId home = freedom.written_in;
    const auto is_elsewhere = [&](const Use& use) { return !dominators_.dominates(home, use.block); };
    BlockId here = no_block, elsewhere = no_block;
    for_each_use(instruction, [&](const Use& use) {
      BlockId& above = is_elsewhere(use) ? elsewhere : here;
      above = common(above, use.block);
    });
    if (here == no_block || elsewhere == no_block || dominators_.dominates(elsewhere, home) ||
        are_opposite(home, elsewhere))
      return;

    freedom.written_in = elsewhere;
    place(split_off(instruction, is_elsewhere), freedom);
  }

  /// On one thread, each use that the IR's first computation does not reach gets its own, unless another's reaches it.
  /// What has no register, such as an address mode, goes with each of its users.
  void repeat_for_other_paths(const MachineInstruction& instruction, Freedom freedom) {
    if (freedom.is_pinned || !is_removable(instruction) || is_constant(instruction)) return;
    const bool is_everywhere = is_part_of_users(instruction);
    llvm::SmallVector<BlockId> blocks;
    BlockId first = no_block;
    for_each_use(instruction, [&](const Use& use) {
      if (!is_everywhere && dominators_.dominates(freedom.written_in, use.block))
        first = common(first, use.block);
      else if (blocks.empty() || blocks.back() != use.block)
        blocks.push_back(use.block);
    });
    if (blocks.size() + (first != no_block) < 2) return;
    if (first != no_block) blocks.push_back(first);
    for (BlockId& block : blocks) block = choose(instruction, freedom, block);
    llvm::sort(blocks);
    blocks.erase(llvm::unique(blocks), blocks.end());
    for (const BlockId block : blocks) {
      const auto is_reached = [&](const Use& use) {
        return is_everywhere ? use.block == block : dominators_.dominates(block, use.block);
      };
      bool is_needed = false;
      for_each_use(instruction, [&](const Use& use) { is_needed |= is_reached(use); });
      if (!is_needed) continue;
      put(split_off(instruction, is_reached), block);
    }
  }

  /// A copy of an instruction, which takes over some of its uses.
  MachineInstruction& split_off(const MachineInstruction& instruction, auto is_taken) {
    MachineInstruction& copy = copies_.emplace_front(instruction);
    for (MachineOperand& result : copy.results)
      for (Word& word : result.words) {
        const Word original = std::exchange(word, code_.add_word(code_.words[word].file));
        uses_.resize(code_.words.size());
        llvm::copy_if(uses_[original], std::back_inserter(uses_[word]), is_taken);
        llvm::erase_if(uses_[original], is_taken);
        for (const Use& use : uses_[word]) *use.word = word;
      }
    return copy;
  }

  /// An argument gets a constant of its own, which costs no more than the copy that it would need.
  void repeat(const MachineInstruction& constant, const Use& argument) {
    *argument.word = code_.add_word(code_.words[*argument.word].file);
    copies_.emplace_front(constant).results[0].words[0] = *argument.word;
    placed_.push_back({argument.block, &copies_.front()});
  }

  /// Lanes may take every branch, so on GPUs only loops count.
  bool is_quieter(BlockId a, BlockId b) const {
    const MachineBlock &first = code_.blocks[a], &second = code_.blocks[b];
    return is_one_thread_ ? 1.5F * first.frequency < second.frequency : first.loop_depth < second.loop_depth;
  }

  BlockId choose(const MachineInstruction& instruction, const Freedom& freedom, BlockId latest) const {
    if (!dominators_.dominates(freedom.earliest, latest)) throw Error("the cover uses a value before it exists");
    bool is_for_flag = false;
    for_each_use(instruction, [&](const Use& use) { is_for_flag |= !use.is_argument && is_flag(*use.word); });
    if ((is_for_flag && code_.blocks[latest].exit != BlockExit::Else) || is_part_of_users(instruction)) return latest;
    // Sinking an instruction keeps its operands alive in place of its result.
    unsigned inputs = 0;
    for_each_word(instruction.inputs, [&](Word word) { inputs += is_one_thread_ && is_flag(word) ? 2 : 1; });
    const bool would_stay = inputs > 1 && dominators_.dominates(freedom.written_in, latest);
    BlockId best = no_block;
    for (BlockId block = latest;; block = dominators_.parent(block)) {
      if (code_.blocks[block].exit != BlockExit::Else &&
          (best == no_block || is_quieter(block, best) ||
           (would_stay && block == freedom.written_in && !is_quieter(best, block))))
        best = block;
      const bool is_outside_loops = best != no_block && code_.blocks[best].loop_depth == 0;
      if (block == freedom.earliest || (is_outside_loops && (!would_stay || block <= freedom.written_in))) break;
    }
    if (best == no_block) throw Error("the cover computes a value between the arms of a branch");
    return best;
  }

  MachineFunction& code_;
  const Dominators& dominators_;
  const RegisterFiles& files_;
  const bool is_one_thread_ = std::ranges::any_of(files_, &RegisterFile::has_homes);
  std::size_t hoisted_words_ = 0;
  std::vector<llvm::SmallVector<Use, 2>> uses_;           // Of each word, by edges and by what has been placed.
  std::vector<Lists<MachineInstruction*>::Entry> placed_; // Last first.
  std::forward_list<MachineInstruction> copies_;
};

} // namespace

void place(MachineFunction& code, std::span<const Freedom> freedoms, const Flow& flow, const RegisterFiles& files) {
  if (code.blocks.size() > 1) remove_unused_parameters(code);
  Placer(code, flow, files).run(freedoms);
}

} // namespace egc
