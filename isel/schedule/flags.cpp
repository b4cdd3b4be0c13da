#include "isel/schedule/flags.h"

#include <llvm/ADT/STLExtras.h>

namespace egc {
namespace {

class FlagKeeper {
public:
  FlagKeeper(MachineFunction& function, const RegisterFiles& files) : function_(function), files_(files) {}

  bool has_overlap() {
    bool overlap = false;
    for (const MachineInstruction& instruction : function_.instructions) {
      if (instruction.role == MachineInstruction::Entry) forget();
      for_each_flag(instruction.inputs, [&](Word flag) { overlap |= held(flag).original != flag; });
      for_each_flag(instruction.results, [&](Word flag) { held(flag) = {flag, flag}; });
    }
    return overlap;
  }

  void separate() {
    auto originals = std::exchange(function_.instructions, {});
    function_.instructions.reserve(originals.size() + originals.size() / 8);
    producers_.resize(function_.words.size());
    for (MachineInstruction& instruction : originals) {
      if (instruction.role == MachineInstruction::Entry) forget();
      bool may_be_repeated = false;
      for_each_flag(instruction.results, [&](Word flag) {
        producers_[flag] = &instruction;
        may_be_repeated = true;
      });
      const StateId written = instruction.writes_state;
      append(may_be_repeated ? MachineInstruction(instruction) : std::move(instruction), false);
      if (written != no_state) state_ = written;
    }
    remove_unused_producers();
  }

private:
  /// What a flags register holds: the value of `original`, under the name `word`.
  struct Held {
    Word original, word;
  };

  void forget() { held_.fill({no_word, no_word}); }
  Held& held(Word flag) { return held_[function_.words[flag].file]; }
  bool is_flag(Word word) const {
    return word != no_word && files_[function_.words[word].file].kind == RegisterFile::Flags;
  }
  void for_each_flag(const std::vector<MachineOperand>& operands, auto visit) const {
    for_each_word(operands, [&](Word word) {
      if (is_flag(word)) visit(word);
    });
  }
  static bool is_pure(const MachineInstruction& instruction) {
    return instruction.role == MachineInstruction::Real && instruction.writes_state == no_state;
  }

  bool can_repeat(Word wanted) {
    if (!producers_[wanted]) return false; // A block's parameter.
    const MachineInstruction& producer = *producers_[wanted];
    bool can = is_pure(producer) && (producer.reads_state == no_state || producer.reads_state == state_);
    for_each_flag(producer.inputs, [&](Word flag) { can = can && (held(flag).original == flag || can_repeat(flag)); });
    return can;
  }

  void append(MachineInstruction instruction, bool is_repeat) {
    for (MachineOperand& input : instruction.inputs)
      for (Word& flag : input.words) {
        if (!is_flag(flag)) continue;
        if (held(flag).original != flag && can_repeat(flag)) append(*producers_[flag], true);
        if (held(flag).original == flag) flag = held(flag).word;
      }
    for (MachineOperand& result : instruction.results)
      for (Word& word : result.words) {
        const Word original = word;
        if (is_repeat && word != no_word) {
          word = function_.words.size();
          function_.words.push_back(WordInfo(function_.words[original]));
        }
        if (is_flag(original)) held(original) = {original, word};
      }
    function_.instructions.push_back(std::move(instruction));
  }

  /// A producer may have lost all its readers to its repeats.
  void remove_unused_producers() {
    std::vector<bool> used(function_.words.size());
    for (const MachineBlock& block : function_.blocks)
      for (const MachineEdge& edge : block.edges)
        for (const Word argument : edge.arguments)
          if (argument != no_word) used[argument] = true;
    auto& code = function_.instructions;
    auto kept = code.end();
    for (MachineInstruction& instruction : llvm::reverse(code)) {
      bool needed = !is_pure(instruction) || instruction.results.empty();
      for_each_word(instruction.results, [&](Word word) { needed |= used[word]; });
      if (!needed) continue;
      for_each_word(instruction.inputs, [&](Word word) { used[word] = true; });
      if (&*--kept != &instruction) *kept = std::move(instruction);
    }
    code.erase(code.begin(), kept);
  }

  MachineFunction& function_;
  const RegisterFiles& files_;
  std::array<Held, max_locations> held_;
  std::vector<const MachineInstruction*> producers_;
  StateId state_ = 0;
};

} // namespace

void recompute_flags(MachineFunction& function, const RegisterFiles& files) {
  if (FlagKeeper(function, files).has_overlap()) FlagKeeper(function, files).separate();
}

} // namespace egc
