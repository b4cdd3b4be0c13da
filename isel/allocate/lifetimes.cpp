#include "isel/allocate/lifetimes.h"

#include <llvm/ADT/STLExtras.h>

namespace egc {

bool can_swap_inputs(const MachineInstruction& instruction, const Library& library) {
  if (instruction.role != MachineInstruction::Real || instruction.inputs.size() < 2) return false;
  const MachineOperand &a = instruction.inputs[0], &b = instruction.inputs[1];
  return a.kind == MachineOperand::Registers && b.kind == a.kind && a.location == b.location &&
         a.words.size() == b.words.size() &&
         library.operations[library.forms[instruction.form].instruction].commutative;
}

Lifetimes::Lifetimes(MachineFunction& function, const Library& library) : lives_(function.words.size() + 1) {
  std::vector<Lists<Use>::Entry> uses;
  uses.reserve(4 * function.instructions.size());
  for_each_group(function.instructions, [&](std::span<MachineInstruction> group, Time time) {
    for (MachineInstruction& instruction : group) {
      for (MachineOperand& input : instruction.inputs)
        for (std::uint16_t position = 0; position < input.words.size(); ++position)
          if (const Word word = input.words[position]; word != no_word) {
            uses.push_back({word, {.time = time, .position = position, .operand = &input}});
            lives_[word].last = time;
          }
      for (MachineOperand& result : instruction.results) {
        if (result.tied >= 0) {
          MachineOperand& input = instruction.inputs[result.tied];
          input.fixed = result.fixed = std::max(input.fixed, result.fixed);
        }
        const bool repeatable =
            result.words.size() == 1 && result.fixed < 0 && instruction.results.size() == 1 && is_constant(instruction);
        for (const Word word : result.words)
          if (word != no_word)
            lives_[word] = {.start = time + !result.early,
                            .last = time + 1,
                            .founder = word,
                            .starts_fixed = result.fixed >= 0,
                            .constant = repeatable ? &instruction : nullptr};
      }
    }
  });
  uses_ = {lives_.size(), uses};

  for_each_group(function.instructions, [&](std::span<MachineInstruction> group, Time time) {
    for (const MachineInstruction& instruction : group) find_heirs(instruction, library, time);
  });
  for (const MachineInstruction& instruction : llvm::reverse(function.instructions))
    for_each_word(instruction.results, [&](Word word) { find_goals(word); });
}

void Lifetimes::find_heirs(const MachineInstruction& instruction, const Library& library, Time time) {
  for (const MachineOperand& result : instruction.results) {
    if (result.tied < 0 || result.fixed >= 0) continue;
    // Of two inputs that would do, the one that is still free to start where the result is wanted.
    const auto merit = [&](const MachineOperand& input) {
      if (input.words.empty() || input.words[0] == no_word || lives_[input.words[0]].last != time) return 0;
      return lives_[lives_[input.words[0]].founder].starts_fixed ? 1 : 2;
    };
    const MachineOperand* input = &instruction.inputs[result.tied];
    if (result.tied < 2 && can_swap_inputs(instruction, library))
      if (const MachineOperand& other = instruction.inputs[1 - result.tied]; merit(other) > merit(*input))
        input = &other;
    for (const auto [word, heir] : llvm::zip(input->words, result.words)) {
      if (word == no_word || heir == no_word || lives_[word].last != time || lives_[word].heir != no_word) continue;
      lives_[word].heir = heir;
      lives_[heir].founder = lives_[word].founder;
    }
  }
}

/// Its heir's goals are known.
void Lifetimes::find_goals(Word word) {
  Life& life = lives_[word];
  life.line_last = life.heir == no_word ? life.last : lives_[life.heir].line_last;
  static constexpr Use none{};
  const Use* later = life.heir == no_word || uses_[life.heir].empty() ? &none : uses_[life.heir].data();
  for (Use& use : llvm::reverse(uses_[word])) {
    const std::size_t width = use.operand->words.size();
    const bool is_goal = width > 1 || use.operand->fixed >= 0;
    const bool is_widest = is_goal && (!later->widest_goal || width >= later->widest_goal->operand->words.size());
    use.next_goal = is_goal ? &use : later->next_goal;
    use.widest_goal = is_widest ? &use : later->widest_goal;
    use.later_lists = later->later_lists + (width > 1 && later->later_lists < UINT16_MAX);
    later = &use;
  }
}

const Use* Lifetimes::next_use(Word word, Time time) {
  const auto uses = uses_[word];
  std::uint32_t& past = lives_[word].uses_past;
  while (past < uses.size() && uses[past].time <= time) ++past;
  return past < uses.size() ? &uses[past] : nullptr;
}

} // namespace egc
