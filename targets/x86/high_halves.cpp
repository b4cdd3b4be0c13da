#include "targets/x86/high_halves.h"
#include "rules/statics.h"

#include <llvm/ADT/STLExtras.h>

namespace egc::x86 {

namespace {

/// Follows which general registers have their high halves clear.
class HighHalves {
public:
  HighHalves(const Library& library, const Locations& locations) : library_(library), gpr_(locations.gpr) {}

  void pass(const MachineInstruction& instruction) {
    if (instruction.role == MachineInstruction::Entry || instruction.clobbers) are_clear.fill(false);
    for (const auto [index, result] : llvm::enumerate(instruction.results))
      for (unsigned word = 0; is_in(result, gpr_) && word < result.words.size(); ++word)
        are_clear[result.reg + word] = leaves_clear(instruction, index, word);
  }

  std::array<bool, register_count> are_clear{};

private:
  bool leaves_clear(const MachineInstruction& instruction, unsigned result, unsigned word) const {
    if (instruction.role == MachineInstruction::Move)
      return instruction.inputs[0].location == gpr_ && are_clear[instruction.inputs[0].reg + word];
    const Form& form = library_.forms[instruction.form];
    return instruction.role == MachineInstruction::Real && result < form.results.count &&
           result_bits(library_, {form.instruction, instruction.parameters}, result) == 32 &&
           (are_clear[instruction.results[result].reg + word] || (form.tags & may_keep_high_) == 0);
  }

  const Library& library_;
  const LocationId gpr_;
  const std::uint64_t may_keep_high_ = library_.tag("may_keep_high");
};

bool copies_word_to(const MachineInstruction& move, int reg, const Locations& locations) {
  return move.role == MachineInstruction::Move && move.inputs[0].words.size() == 1 &&
         move.inputs[0].location == locations.gpr && move.results[0].location == locations.gpr &&
         move.results[0].reg == reg;
}

} // namespace

void drop_high_clears(MachineFunction& code, const Library& library, const Locations& locations) {
  const std::uint64_t clears_high = library.tag("clears_high");
  HighHalves high(library, locations);
  std::vector<bool> dropped(code.instructions.size());
  std::size_t kept = 0; // The last one so far.
  for (auto [position, instruction] : llvm::enumerate(code.instructions)) {
    if (!has_tag(instruction, library, clears_high)) {
      high.pass(instruction);
    } else {
      const int reg = instruction.results[0].reg;
      const bool was_clear = std::exchange(high.are_clear[reg], true), is_in_place = instruction.inputs[0].reg == reg;
      if (is_in_place && was_clear) {
        dropped[position] = true;
      } else if (is_in_place && copies_word_to(code.instructions[kept], reg, locations)) {
        instruction.inputs[0].reg = code.instructions[kept].inputs[0].reg;
        dropped[kept] = true;
      }
    }
    if (!dropped[position]) kept = position;
  }
  erase_marked(code.instructions, dropped);
}

} // namespace egc::x86
