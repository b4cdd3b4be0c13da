#pragma once

#include "isel/machine.h"

#include <span>

namespace egc {

/// An index into a function's instructions.
using InstructionId = std::uint32_t;
constexpr InstructionId no_instruction = ~0U;

/// What ordering needs to know of some instructions. It reads that many times over, and this takes a tenth of the
/// space.
class Sketch {
public:
  struct Step {
    std::uint32_t first_input, first_result;
    StateId reads_state, writes_state;
    MachineInstruction::Role role;
    bool is_pure, is_constant;
  };

  /// The function must gain no word meanwhile.
  explicit Sketch(const MachineFunction& function);

  std::size_t size() const { return steps_.size() - 1; }
  std::size_t word_count() const { return infos_.size(); }
  const Step& operator[](InstructionId id) const { return steps_[id]; }
  /// These leave out `no_word`.
  std::span<const Word> inputs(InstructionId id) const {
    return {words_.data() + steps_[id].first_input, words_.data() + steps_[id].first_result};
  }
  std::span<const Word> results(InstructionId id) const {
    return {words_.data() + steps_[id].first_result, words_.data() + steps_[id + 1].first_input};
  }
  LocationId file(Word word) const { return infos_[word].file; }

private:
  llvm::SmallVector<Step, 16> steps_; // And one more, where the words end.
  llvm::SmallVector<Word, 48> words_;
  std::span<const WordInfo> infos_;
};

} // namespace egc
