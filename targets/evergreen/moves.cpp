#include "targets/evergreen/moves.h"
#include "isel/splice.h"

#include <llvm/ADT/STLExtras.h>

namespace egc::evergreen {

void group_moves(MachineFunction& code, const Isa& isa) {
  Splice splice(code);
  std::array<std::vector<MachineInstruction>, channels> by_channel;
  for (const MachineInstruction& instruction : code.instructions) {
    if (instruction.role == MachineInstruction::Move) {
      for (const auto [i, word] : llvm::enumerate(instruction.results[0].words)) {
        MachineInstruction single = isa.make_move(word, word_operand(isa.gpr, word));
        single.note = instruction.note;
        single.inputs[0].reg = instruction.inputs[0].reg + int(i);
        single.results[0].reg = instruction.results[0].reg + int(i);
        by_channel[single.results[0].reg % channels].push_back(std::move(single));
      }
      splice.erase(instruction);
      continue;
    }
    // The moves keep their channels, so those of different channels are independent.
    for (unsigned turn = 0, members = 1; std::exchange(members, 0) > 0; ++turn)
      for (auto& waiting : by_channel)
        if (turn < waiting.size())
          splice.insert_before(instruction, std::move(waiting[turn])).joins_previous = members++ > 0;
    for (auto& waiting : by_channel) waiting.clear();
  }
  splice.apply();
}

} // namespace egc::evergreen
