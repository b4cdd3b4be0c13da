#include "isel/schedule/blocks.h"

#include "isel/permute.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/IntEqClasses.h>
#include <llvm/ADT/STLExtras.h>

namespace egc {
namespace {

void rename(MachineInstruction& instruction, auto new_word, auto new_state) {
  for (auto* operands : {&instruction.inputs, &instruction.results})
    for (MachineOperand& operand : *operands)
      for (Word& word : operand.words)
        if (word != no_word) word = new_word(word);
  for (StateId* state : {&instruction.reads_state, &instruction.writes_state})
    if (*state != no_state) *state = new_state(*state);
}

/// Numbers things from 0 as they are met.
class Numbering {
public:
  static constexpr std::uint32_t none = ~0U;
  explicit Numbering(std::size_t size) : inner_(size, none) {}

  std::uint32_t find(std::uint32_t outer) const { return inner_[outer]; }
  std::uint32_t number(std::uint32_t outer) {
    if (inner_[outer] == none) {
      inner_[outer] = outer_.size();
      outer_.push_back(outer);
    }
    return inner_[outer];
  }
  /// Gives the outer numbers so far, and starts again.
  void take(llvm::SmallVectorImpl<std::uint32_t>& taken) {
    for (const std::uint32_t outer : outer_) inner_[outer] = none;
    taken.assign(outer_.begin(), outer_.end());
    outer_.clear();
  }
  const std::vector<std::uint32_t>& outer() const { return outer_; }

private:
  std::vector<std::uint32_t> inner_, outer_;
};

class Isolator {
public:
  Isolator(const MachineFunction& function, const RegisterFiles& files)
      : function_(function), liveness_(function, files), words_(function.words.size()), states_(function.state_count),
        webs_(function.words.size()), leaves_(function.words.size(), ~0U), parked_(function.words.size()) {
    for (const Word word : liveness_.parked()) parked_[word] = Parked::Undefined;
    for (const MachineBlock& block : function.blocks)
      for (const MachineEdge& edge : block.edges)
        for (const auto [argument, parameter] : llvm::zip(edge.arguments, function.blocks[edge.target].parameters))
          if (argument != no_word) webs_.join(argument, parameter);
    webs_.compress();
  }

  void isolate(BlockId id, std::span<MachineInstruction> code, LoneBlock& block) {
    block.home = code;
    block.passing = {};
    block.is_in_loop = function_.blocks[id].loop_depth > 0;
    for (MachineInstruction& instruction : code)
      rename(
          instruction, [&](Word word) { return words_.number(word); },
          [&](StateId state) { return states_.number(state); });
    MachineOperand taken{.kind = MachineOperand::Registers}, left = taken;
    for (const std::span<const Word> words : {liveness_.live_in(id), std::span(function_.blocks[id].parameters)})
      for (const Word word : words)
        if (words_.find(word) != Numbering::none) taken.words.push_back(words_.find(word));
    liveness_.for_each_live_out(id, [&](Word word) {
      if (std::exchange(leaves_[word], id) == id) return;
      if (words_.find(word) == Numbering::none)
        ++block.passing[function_.words[word].file];
      else
        left.words.push_back(words_.find(word));
    });
    if (!liveness_.parked().empty()) pass_parked(id, taken.words, left.words);
    block.successions = find_successions(id, taken.words, left.words);
    code.front().results.push_back(std::move(taken));
    code.back().inputs.insert(code.back().inputs.begin(), std::move(left));

    words_.take(block.outer_words);
    states_.take(block.outer_states);
    block.code.instructions.assign(std::move_iterator(code.begin()), std::move_iterator(code.end()));
    block.code.words.clear();
    for (const Word word : block.outer_words) block.code.words.push_back(function_.words[word]);
    block.code.state_count = block.outer_states.size();
  }

private:
  enum class Parked : std::uint8_t { No, Undefined, Defined };

  /// A parked word leaves the block that defines it, and enters only those that read it.
  void pass_parked(BlockId id, llvm::SmallVectorImpl<Word>& taken, llvm::SmallVectorImpl<Word>& left) {
    for (const auto [word, outer] : llvm::enumerate(words_.outer())) {
      if (parked_[outer] == Parked::Defined) taken.push_back(word);
      if (parked_[outer] != Parked::Undefined) continue;
      parked_[outer] = Parked::Defined;
      if (leaves_[outer] != id) left.push_back(word);
    }
    for (const Word parameter : function_.blocks[id].parameters)
      if (parked_[parameter] != Parked::No) parked_[parameter] = Parked::Defined;
  }

  std::vector<Succession> find_successions(BlockId id, std::span<const Word> taken, std::span<const Word> left) const {
    if (left.empty()) return {};
    llvm::SmallDenseMap<unsigned, Word, 16> dying;
    for (const Word word : taken)
      if (const Word outer = words_.outer()[word]; leaves_[outer] != id) dying[webs_[outer]] = word;
    std::vector<Succession> successions;
    for (const Word word : left)
      if (const auto old = dying.find(webs_[words_.outer()[word]]); old != dying.end())
        successions.push_back({old->second, word});
    return successions;
  }

  const MachineFunction& function_;
  const Liveness liveness_;
  Numbering words_, states_;
  llvm::IntEqClasses webs_;     // Of parameters and their arguments.
  std::vector<BlockId> leaves_; // The last block out of which each word is live.
  std::vector<Parked> parked_;  // As far as the blocks have come.
};

} // namespace

void for_each_lone_block(MachineFunction& function, const RegisterFiles& files,
                         llvm::function_ref<void(LoneBlock&)> visit) {
  LoneBlock block;
  if (function.blocks.size() == 1) {
    block.code = std::move(function);
    return visit(block);
  }
  Isolator isolator(function, files);
  for (const auto [id, code] : llvm::enumerate(code_by_block(function))) {
    isolator.isolate(id, code, block);
    visit(block);
  }
}

void reunite(LoneBlock& block, MachineFunction& function) {
  auto& code = block.code.instructions;
  if (block.home.empty()) {
    std::vector<std::uint32_t> positions(code.size());
    for (const auto [position, id] : llvm::enumerate(block.order)) positions[id] = position;
    keep_in_order(code, positions, code.size());
    function = std::move(block.code);
    return;
  }
  code.front().results.pop_back();
  code.back().inputs.erase(code.back().inputs.begin());
  for (const auto [place, id] : llvm::zip_equal(block.home, block.order))
    rename(
        place = std::move(code[id]), [&](Word word) { return block.outer_words[word]; },
        [&](StateId state) { return block.outer_states[state]; });
}

} // namespace egc
