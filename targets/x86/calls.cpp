#include "targets/x86/calls.h"

#include "isel/splice.h"

#include <llvm/ADT/STLExtras.h>

namespace egc::x86 {

namespace {

bool makes_one_constant(const MachineInstruction& instruction) {
  return is_constant(instruction) && instruction.results.size() == 1 && instruction.results[0].words.size() == 1 &&
         instruction.results[0].fixed < 0;
}

bool is_call(const MachineInstruction& instruction) {
  return instruction.role == MachineInstruction::Call && instruction.clobbers;
}

/// Only the callee of an indirect call may be in any register, unless the call is a jump.
bool has_free_callee(const MachineInstruction& instruction) {
  return is_call(instruction) && !instruction.inputs.empty() && instruction.inputs.back().fixed < 0;
}

/// Keeps an indirect callee out of the register of an argument.
void reserve(MachineInstruction& call, const MachineOperand& argument) {
  const auto is_there = [&](const MachineOperand& result) {
    return result.location == argument.location && result.fixed == argument.fixed;
  };
  if (llvm::none_of(call.results, is_there))
    call.results.push_back({.kind = MachineOperand::Registers,
                            .location = argument.location,
                            .fixed = argument.fixed,
                            .words = {no_word}});
  llvm::find_if(call.results, is_there)->early = true;
}

} // namespace

void clobber_flags_at_calls(MachineFunction& code, const Library& library, const Locations& locations) {
  const std::uint64_t tag = library.tag("call");
  for (MachineInstruction& call : code.instructions) {
    call.clobbers |= has_tag(call, library, tag);
    if (call.clobbers || call.role == MachineInstruction::Call)
      call.results.push_back(word_operand(locations.eflags, code.add_word(locations.eflags)));
  }
}

void fold_callee_loads(MachineFunction& code, const Library& library) {
  if (llvm::none_of(code.instructions, has_free_callee)) return;
  const FormId plain_load = first_form(library, "MOV.load");
  const std::vector<std::uint32_t> uses = count_uses(code);
  std::vector<MachineInstruction*> loads(code.words.size());
  for (MachineInstruction& instruction : code.instructions) {
    if (is_a(instruction, library, plain_load)) loads[instruction.results[0].words[0]] = &instruction;
    const Word callee = has_free_callee(instruction) ? instruction.inputs.back().words[0] : no_word;
    if (callee == no_word || uses[callee] != 1 || !loads[callee] ||
        loads[callee]->reads_state != instruction.reads_state)
      continue;
    MachineInstruction& load = *loads[callee];
    instruction.form = load.form;
    instruction.parameters = load.parameters;
    instruction.annotation = load.annotation;
    instruction.inputs.pop_back();
    instruction.inputs.insert(instruction.inputs.begin(), load.inputs.begin(), load.inputs.end());
    load.inputs.clear();
  }
  std::erase_if(code.instructions, [&](const MachineInstruction& instruction) {
    return is_a(instruction, library, plain_load) && instruction.inputs.empty();
  });
}

void ConstantArguments::take_from(MachineFunction& code) {
  by_state_.clear();

  if (llvm::none_of(code.instructions, is_call)) return;
  std::vector<const MachineInstruction*> constants(code.words.size());
  for (MachineInstruction& instruction : code.instructions) {
    if (makes_one_constant(instruction)) constants[instruction.results[0].words[0]] = &instruction;
    if (!is_call(instruction)) continue;
    const bool is_indirect = has_free_callee(instruction);
    std::erase_if(instruction.inputs, [&](const MachineOperand& input) {
      if (input.fixed < 0 || input.words[0] == no_word || constants[input.words[0]] == nullptr) return false;
      by_state_[instruction.writes_state].emplace_back(*constants[input.words[0]]).results[0].reg = input.fixed;
      if (is_indirect) reserve(instruction, input);
      return true;
    });
  }
  if (by_state_.empty()) return;
  const std::vector<std::uint32_t> uses = count_uses(code);
  std::erase_if(code.instructions, [&](const MachineInstruction& instruction) {
    return makes_one_constant(instruction) && uses[instruction.results[0].words[0]] == 0;
  });
}

void ConstantArguments::put_into(MachineFunction& code) {
  if (by_state_.empty()) return;
  Splice splice(code);
  for (const MachineInstruction& call : code.instructions) {
    const auto constants = call.role == MachineInstruction::Call ? by_state_.find(call.writes_state) : by_state_.end();
    if (constants == by_state_.end()) continue;
    for (MachineInstruction& constant : constants->second) splice.insert_before(call, std::move(constant));
  }
  splice.apply();
}

} // namespace egc::x86
