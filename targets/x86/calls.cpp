#include "targets/x86/calls.h"

#include <llvm/ADT/STLExtras.h>

namespace egc::x86 {

namespace {

auto is_call_in(const Library& library) {
  return [&library, call = library.tag("call")](const MachineInstruction& instruction) {
    return instruction.role == MachineInstruction::Real && (library.forms[instruction.form].tags & call) != 0;
  };
}

void clobber(MachineInstruction& call, LocationId file, std::int16_t reg) {
  const auto covers = [&](const MachineOperand& result) {
    return result.location == file && result.fixed <= reg && reg < result.fixed + int(result.words.size());
  };
  if (llvm::none_of(call.results, covers))
    call.results.push_back({.kind = MachineOperand::Registers, .location = file, .fixed = reg, .words = {no_word}});
}

} // namespace

void clobber_flags_at_calls(MachineFunction& code, const Library& library, const Locations& locations) {
  for (MachineInstruction& call : llvm::make_filter_range(code.instructions, is_call_in(library)))
    call.results.push_back(
        {.kind = MachineOperand::Registers, .location = locations.eflags, .words = {code.add_word(locations.eflags)}});
}

void clobber_registers_at_calls(MachineFunction& code, const Library& library, const Locations& locations) {
  for (MachineInstruction& call : llvm::make_filter_range(code.instructions, is_call_in(library)))
    for (std::int16_t reg = 0; reg < int(register_count); ++reg) {
      clobber(call, locations.xmm, reg);
      if (reg != Rsp && !llvm::is_contained(callee_saved, reg)) clobber(call, locations.gpr, reg);
    }
}

Calls::Calls(const MachineFunction& code, const Library& library, bool may_jump) {
  const auto is_call = is_call_in(library);
  const MachineInstruction* last = nullptr; // In its block, with text.
  unsigned count = 0;
  BlockId block = 0;
  for (const MachineInstruction& instruction : code.instructions) {
    count += is_call(instruction);
    if (instruction.role == MachineInstruction::Real || instruction.role == MachineInstruction::Move)
      last = &instruction;
    if (instruction.role != MachineInstruction::Exit) continue;
    if (code.blocks[block++].exit == BlockExit::Return && may_jump && last != nullptr && is_call(*last) &&
        last->inputs[0].symbol == no_symbol)
      tail = last;
    last = nullptr;
  }
  any_returns = count > (tail != nullptr ? 1U : 0U);
}

} // namespace egc::x86
