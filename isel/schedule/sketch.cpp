#include "isel/schedule/sketch.h"

namespace egc {

Sketch::Sketch(const MachineFunction& function) : infos_(function.words) {
  steps_.reserve(function.instructions.size() + 1);
  words_.reserve(4 * function.instructions.size());
  const auto append = [&](const std::vector<MachineOperand>& operands) {
    const auto first = std::uint32_t(words_.size());
    for_each_word(operands, [&](Word word) { words_.push_back(word); });
    return first;
  };
  for (const MachineInstruction& instruction : function.instructions)
    steps_.push_back({append(instruction.inputs), append(instruction.results), instruction.reads_state,
                      instruction.writes_state, instruction.role, is_pure(instruction), is_constant(instruction)});
  steps_.push_back({.first_input = std::uint32_t(words_.size())});
}

} // namespace egc
