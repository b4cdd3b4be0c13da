#include "targets/x86/shorten.h"

#include "rules/statics.h"

#include <llvm/ADT/STLExtras.h>

namespace egc::x86 {

namespace {

bool has_tag(const MachineInstruction& instruction, const Library& library, std::uint64_t tag) {
  return instruction.role == MachineInstruction::Real && (library.forms[instruction.form].tags & tag);
}

auto is_in(LocationId location) {
  return [location](const MachineOperand& operand) {
    return operand.kind == MachineOperand::Registers && operand.location == location;
  };
}

void zero_by_xor(MachineFunction& code, const Library& library, const Locations& locations) {
  const std::uint64_t constant = library.tag("constant"), zeroing = library.tag("zeroing");
  bool flags_are_live = false, cross_blocks = false;
  for (const MachineInstruction& instruction : code.instructions) {
    if (instruction.role == MachineInstruction::Entry) flags_are_live = false;
    cross_blocks |= !flags_are_live && llvm::any_of(instruction.inputs, is_in(locations.eflags));
    flags_are_live |= llvm::any_of(instruction.results, is_in(locations.eflags));
  }
  for (MachineInstruction& instruction : llvm::reverse(code.instructions)) {
    if (instruction.role == MachineInstruction::Exit) flags_are_live = cross_blocks;
    if (!flags_are_live && has_tag(instruction, library, constant) && instruction.inputs[0].value.isZero()) {
      const Range<Form> forms = library.operations[library.forms[instruction.form].instruction].forms;
      instruction.form = forms.first;
      while (!has_tag(instruction, library, zeroing)) ++instruction.form;
    }
    if (llvm::any_of(instruction.results, is_in(locations.eflags))) flags_are_live = false;
    if (llvm::any_of(instruction.inputs, is_in(locations.eflags))) flags_are_live = true;
  }
}

/// Drops the clearing of a register's high half where a 32-bit write has done it, or lets it stand for a move.
void drop_high_clears(MachineFunction& code, const Library& library, const Locations& locations) {
  const std::uint64_t clears_high = library.tag("clears_high"), may_keep_high = library.tag("may_keep_high");
  std::array<bool, register_count> is_clear{};
  std::vector<MachineInstruction> kept;
  kept.reserve(code.instructions.size());
  for (MachineInstruction& instruction : code.instructions) {
    if (instruction.role == MachineInstruction::Entry) is_clear.fill(false);
    if (has_tag(instruction, library, clears_high)) {
      if (std::exchange(is_clear[instruction.results[0].reg], true)) continue;
      const MachineInstruction& last = kept.back();
      if (last.role == MachineInstruction::Move && last.inputs[0].words.size() == 1 &&
          last.inputs[0].location == locations.gpr && last.results[0].location == locations.gpr &&
          last.results[0].reg == instruction.inputs[0].reg) {
        instruction.inputs[0].reg = last.inputs[0].reg;
        kept.pop_back();
      }
    } else {
      for (unsigned i = 0; i < instruction.results.size(); ++i) {
        const MachineOperand& result = instruction.results[i];
        if (!is_in(locations.gpr)(result)) continue;
        for (unsigned word = 0; word < result.words.size(); ++word) {
          bool& clear = is_clear[result.reg + word];
          if (instruction.role == MachineInstruction::Real)
            clear =
                result_bits(library, {library.forms[instruction.form].instruction, instruction.parameters}, i) == 32 &&
                (clear || !has_tag(instruction, library, may_keep_high));
          else
            clear = instruction.role == MachineInstruction::Move && instruction.inputs[0].location == locations.gpr &&
                    is_clear[instruction.inputs[0].reg + word];
        }
      }
    }
    kept.push_back(std::move(instruction));
  }
  code.instructions = std::move(kept);
}

} // namespace

void shorten(MachineFunction& code, const Library& library, const Locations& locations) {
  zero_by_xor(code, library, locations);
  drop_high_clears(code, library, locations);
}

} // namespace egc::x86
