#include "isel/extract/place.h"

#include "core/error.h"
#include "isel/lists.h"
#include "isel/parameters.h"

#include <llvm/ADT/STLExtras.h>

#include <forward_list>
#include <limits>

namespace egc {

namespace {

/// In blocks: how far a GPU keeps a value that merely recurs, such as a constant. More such values would fill its
/// registers.
constexpr BlockId reach = 128;

/// All that there is to do in a function of one block. Copies of wide values go a unit at a time, and views may then
/// use only some of the units.
void remove_unused_instructions(MachineFunction& code) {
  llvm::SmallVector<bool, 256> is_used(code.words.size()), is_kept(code.instructions.size());
  for (std::size_t i = code.instructions.size(); i-- > 0;) {
    const MachineInstruction& instruction = code.instructions[i];
    is_kept[i] = !is_pure(instruction);
    for_each_word(instruction.results, [&](Word word) { is_kept[i] |= is_used[word]; });
    if (is_kept[i]) for_each_word(instruction.inputs, [&](Word word) { is_used[word] = true; });
  }
  std::erase_if(code.instructions, [&](const MachineInstruction& instruction) {
    return !is_kept[&instruction - code.instructions.data()];
  });
}

/// Click's global code motion: going from users to operands, each instruction takes the block of least loop depth
/// between its operands and its uses.
class Placer {
public:
  Placer(MachineFunction& code, const Flow& flow, const Target& target)
      : code_(code), dominators_(flow.dominators), files_(target.register_files()),
        is_one_thread_(target.flow_model() == FlowModel::Free), first_use_(code.words.size(), no_use) {
    uses_.reserve(2 * code.words.size());
    find_quieter_blocks();
  }

  void run(std::span<const Freedom> freedoms) {
    placed_.reserve(code_.instructions.size());
    for (BlockId block = 0; block < code_.blocks.size(); ++block)
      for (MachineEdge& edge : code_.blocks[block].edges)
        for (Word& argument : edge.arguments)
          if (argument != no_word) add_use(argument, block, true);
    const std::vector<BlockId> pinned_flags = is_one_thread_ ? find_pinned_flags(freedoms) : std::vector<BlockId>();
    for (std::size_t i = code_.instructions.size(); i-- > 0;) {
      Freedom freedom = freedoms[i];
      if (is_one_thread_) {
        for_each_word(code_.instructions[i].inputs,
                      [&](Word word) { freedom.is_pinned |= pinned_flags[word] == freedom.earliest; });
        repeat_for_other_paths(code_.instructions[i], freedom);
      } else {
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
  static constexpr std::uint32_t no_use = ~0U;
  /// By an edge, or by an instruction that has been placed.
  struct Use {
    Word* word;
    BlockId block;
    std::uint32_t next; // Of the same word.
    bool is_argument;
  };

  void add_use(Word& word, BlockId block, bool is_argument) {
    uses_.push_back({&word, block, std::exchange(first_use_[word], uses_.size()), is_argument});
  }

  bool is_flag(Word word) const { return files_[code_.words[word].file].kind == RegisterFile::Flags; }
  BlockId common(BlockId a, BlockId b) const {
    return a == no_block ? b : b == no_block ? a : dominators_.common(a, b);
  }

  void for_each_use(const MachineInstruction& instruction, auto visit) const {
    for_each_word(instruction.results, [&](Word word) {
      for (std::uint32_t use = first_use_[word]; use != no_use; use = uses_[use].next) visit(uses_[use]);
    });
  }

  /// It is asked for each block with a use, so it stops at the first reader.
  bool gives_read_flag(const MachineInstruction& instruction) const {
    bool is_read = false;
    for_each_word(instruction.results, [&](Word word) {
      for (std::uint32_t use = first_use_[word]; use != no_use && !is_read && is_flag(word); use = uses_[use].next)
        is_read = !uses_[use].is_argument;
    });
    return is_read;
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
    if (latest == no_block && is_pure(instruction)) return;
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
        if (word != no_word) add_use(word, block, false);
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
    if (freedom.is_pinned || !is_pure(instruction)) return;
    if (is_constant(instruction)) return repeat_for_far_uses(instruction, freedom);
    const BlockId home = freedom.written_in;
    const auto is_elsewhere = [&](const Use& use) { return !dominators_.dominates(home, use.block); };
    BlockId here = no_block, elsewhere = no_block;
    for_each_use(instruction, [&](const Use& use) {
      BlockId& above = is_elsewhere(use) ? elsewhere : here;
      above = common(above, use.block);
    });
    if (elsewhere == no_block) return;
    if (here == no_block || dominators_.dominates(elsewhere, home)) return repeat_for_far_uses(instruction, freedom);
    if (are_opposite(home, elsewhere)) return;

    freedom.written_in = elsewhere;
    MachineInstruction* copy = &make_copy(instruction);
    hand_over_uses(instruction, [&](const Use& use) { return is_elsewhere(use) ? copy : nullptr; });
    repeat_for_far_uses(*copy, freedom);
    place(*copy, freedom);
  }

  /// Makes a value once for each group of uses that lie near the block above them all.
  void repeat_for_far_uses(const MachineInstruction& instruction, Freedom freedom) {
    if (code_.blocks.size() <= reach) return;
    llvm::SmallVector<BlockId> blocks;
    for_each_use(instruction, [&](const Use& use) { blocks.push_back(use.block); });
    std::ranges::sort(blocks);
    struct Group {
      BlockId first, above;
      MachineInstruction* copy = nullptr;
    };
    llvm::SmallVector<Group> groups;
    for (const BlockId block : llvm::make_range(blocks.begin(), llvm::unique(blocks))) {
      if (groups.empty() || block - common(groups.back().above, block) > reach) groups.push_back({block, block});
      groups.back().above = common(groups.back().above, block);
    }
    if (groups.size() < 2) return;
    for (Group& group : groups) group.copy = &make_copy(instruction);
    hand_over_uses(instruction, [&](const Use& use) {
      return std::ranges::upper_bound(groups, use.block, {}, &Group::first)[-1].copy;
    });
    for (const Group& group : groups) {
      freedom.written_in = group.above;
      place(*group.copy, freedom);
    }
  }

  /// On one thread, each use that the IR's first computation does not reach gets its own, unless another's reaches it.
  /// What has no register, such as an address mode, goes with each of its users.
  void repeat_for_other_paths(const MachineInstruction& instruction, Freedom freedom) {
    if (freedom.is_pinned || !is_pure(instruction) || is_constant(instruction)) return;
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
    const auto preorder = [&](BlockId block) { return dominators_.preorder(block); };
    std::ranges::sort(blocks, {}, preorder);
    llvm::SmallVector<std::pair<BlockId, MachineInstruction*>> copies;
    for (const BlockId block : blocks)
      if (copies.empty() ||
          !(is_everywhere ? copies.back().first == block : dominators_.dominates(copies.back().first, block)))
        copies.emplace_back(block, &make_copy(instruction));
    hand_over_uses(instruction, [&](const Use& use) {
      return std::ranges::upper_bound(copies, preorder(use.block), {},
                                      [&](auto copy) { return preorder(copy.first); })[-1]
          .second;
    });
    for (const auto& [block, copy] : copies) put(*copy, block);
  }

  /// With results of its own.
  MachineInstruction& make_copy(const MachineInstruction& instruction) {
    MachineInstruction& copy = copies_.emplace_front(instruction);
    for (MachineOperand& result : copy.results)
      for (Word& word : result.words) word = code_.add_word(code_.words[word].file);
    first_use_.resize(code_.words.size(), no_use);
    return copy;
  }

  /// Has each use of an instruction read the copy that `copy_for` gives it, if any.
  void hand_over_uses(const MachineInstruction& instruction, auto copy_for) {
    for (const auto [index, result] : llvm::enumerate(instruction.results))
      for (const auto [part, word] : llvm::enumerate(result.words))
        for (std::uint32_t id = std::exchange(first_use_[word], no_use); id != no_use;) {
          Use& use = uses_[id];
          if (const MachineInstruction* copy = copy_for(use)) *use.word = copy->results[index].words[part];
          id = std::exchange(use.next, std::exchange(first_use_[*use.word], id));
        }
  }

  /// An argument gets a constant of its own, which costs no more than the copy that it would need.
  void repeat(const MachineInstruction& constant, const Use& argument) {
    MachineInstruction& copy = make_copy(constant);
    *argument.word = copy.results[0].words[0];
    placed_.push_back({argument.block, &copy});
  }

  /// Lanes may take every branch, so on GPUs only loops count. No code may stand in an Else's block.
  float busyness(BlockId id) const {
    const MachineBlock& block = code_.blocks[id];
    if (block.exit == BlockExit::Else) return std::numeric_limits<float>::infinity();
    return is_one_thread_ ? block.frequency : float(block.loop_depth);
  }
  bool is_quieter(BlockId a, BlockId b) const { return (is_one_thread_ ? 1.5F : 1) * busyness(a) < busyness(b); }

  void find_quieter_blocks() {
    less_busy_.assign(code_.blocks.size(), no_block);
    for (BlockId block = 1; block < code_.blocks.size(); ++block) {
      BlockId& above = less_busy_[block] = dominators_.parent(block);
      while (above != no_block && busyness(above) >= busyness(block)) above = less_busy_[above];
    }
  }

  /// Goes up to each dominator that is quieter than the best so far, as far as `top`.
  BlockId hoist(BlockId best, BlockId top, bool only_out_of_loops) const {
    for (BlockId block = less_busy_[best]; block != no_block && block >= top; block = less_busy_[block]) {
      if (only_out_of_loops && code_.blocks[best].loop_depth == 0 && code_.blocks[best].exit != BlockExit::Else) break;
      if (is_quieter(block, best)) best = block;
    }
    return best;
  }

  BlockId choose(const MachineInstruction& instruction, const Freedom& freedom, BlockId latest) const {
    if (!dominators_.dominates(freedom.earliest, latest)) throw Error("the cover uses a value before it exists");
    if ((gives_read_flag(instruction) && code_.blocks[latest].exit != BlockExit::Else) || is_part_of_users(instruction))
      return latest;
    // Sinking an instruction keeps its operands alive in place of its result.
    unsigned inputs = 0;
    for_each_word(instruction.inputs, [&](Word word) { inputs += is_one_thread_ && is_flag(word) ? 2 : 1; });
    BlockId best = latest;
    if (const BlockId home = freedom.written_in; inputs > 1 && dominators_.dominates(home, latest)) {
      best = hoist(best, std::max(home, freedom.earliest), false);
      if (home >= freedom.earliest && !is_quieter(best, home)) best = home;
    }
    const bool stays_near =
        !is_one_thread_ && latest > reach && is_constant(instruction) && code_.blocks[best].exit != BlockExit::Else;
    best = hoist(best, std::max(freedom.earliest, stays_near ? latest - reach : 0), true);
    if (code_.blocks[best].exit == BlockExit::Else)
      throw Error("the cover computes a value between the arms of a branch");
    return best;
  }

  MachineFunction& code_;
  const Dominators& dominators_;
  const RegisterFiles& files_;
  const bool is_one_thread_;
  std::vector<BlockId> less_busy_; // The nearest such dominator of each block.
  std::size_t hoisted_words_ = 0;
  std::vector<std::uint32_t> first_use_; // By word.
  std::vector<Use> uses_;
  std::vector<Lists<MachineInstruction*>::Entry> placed_; // Last first.
  std::forward_list<MachineInstruction> copies_;
};

} // namespace

void place(MachineFunction& code, std::span<const Freedom> freedoms, const Flow& flow, const Target& target) {
  if (code.blocks.size() == 1) return remove_unused_instructions(code);
  remove_unused_parameters(code, UnusedCode::Goes);
  Placer(code, flow, target).run(freedoms);
}

} // namespace egc
