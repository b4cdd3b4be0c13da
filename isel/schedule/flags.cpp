#include "isel/schedule/flags.h"

#include "isel/splice.h"

#include <llvm/ADT/STLExtras.h>

namespace egc {
namespace {

/// A flag that comes through a longer chain of flags is saved instead.
constexpr unsigned longest_repeat = 64;

class FlagKeeper {
public:
  FlagKeeper(MachineFunction& function, const RegisterFiles& files)
      : function_(function), files_(files), producers_(function.words.size()) {}

  void run() {
    for (MachineInstruction& instruction : function_.instructions) {
      if (instruction.role == MachineInstruction::Entry) held_.fill({no_word, no_word});
      restore_inputs(instruction, instruction);
      for_each_flag(instruction.results, [&](Word flag) {
        producers_[flag] = &instruction;
        held(flag) = {flag, flag};
      });
      if (instruction.writes_state != no_state) state_ = instruction.writes_state;
    }
    if (originals_.empty()) return;
    splice_.apply();
    remove_unused_producers();
  }

private:
  /// What a flags register holds: the value of `original`, under the name `word`.
  struct Held {
    Word original, word;
  };

  Word original(Word word) const { return word < producers_.size() ? word : originals_[word - producers_.size()]; }
  Held& held(Word flag) { return held_[function_.words[flag].file]; }
  bool is_flag(Word word) const {
    return word != no_word && files_[function_.words[word].file].kind == RegisterFile::Flags;
  }
  void for_each_flag(const std::vector<MachineOperand>& operands, auto visit) const {
    for_each_word(operands, [&](Word word) {
      if (is_flag(word)) visit(word);
    });
  }
  bool can_repeat(Word wanted, unsigned depth = 0) {
    if (!producers_[wanted] || depth == longest_repeat) return false; // A block's parameter has no producer.
    const MachineInstruction& producer = *producers_[wanted];
    bool can = is_pure(producer) && (producer.reads_state == no_state || producer.reads_state == state_);
    for_each_flag(producer.inputs, [&](Word flag) {
      can = can && (held(flag).original == original(flag) || can_repeat(original(flag), depth + 1));
    });
    return can;
  }

  /// For an instruction that stands at `place`, or just before it.
  void restore_inputs(MachineInstruction& reader, const MachineInstruction& place) {
    for (MachineOperand& input : reader.inputs)
      for (Word& flag : input.words) {
        if (!is_flag(flag)) continue;
        flag = original(flag);
        if (held(flag).original != flag && can_repeat(flag)) repeat(*producers_[flag], place);
        if (held(flag).original == flag) flag = held(flag).word;
      }
  }

  void repeat(MachineInstruction producer, const MachineInstruction& place) {
    restore_inputs(producer, place);
    for (MachineOperand& result : producer.results)
      for (Word& word : result.words) {
        if (word == no_word) continue;
        const Word first_name = originals_.emplace_back(std::exchange(word, function_.add_word_like(word)));
        if (is_flag(word)) held(word) = {first_name, word};
      }
    splice_.insert_before(place, std::move(producer));
  }

  /// A producer may have lost all its readers to its repeats.
  void remove_unused_producers() {
    llvm::SmallVector<bool> used(function_.words.size());
    for_each_argument(function_, [&](Word word) { used[word] = true; });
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
  llvm::SmallVector<const MachineInstruction*, 64> producers_; // By word.
  std::vector<Word> originals_;                                // Of the words that follow those.
  Splice splice_{function_};
  StateId state_ = 0;
};

} // namespace

void recompute_flags(MachineFunction& function, const RegisterFiles& files) {
  FlagKeeper(function, files).run();
}

} // namespace egc
