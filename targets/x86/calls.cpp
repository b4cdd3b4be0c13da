#include "targets/x86/calls.h"

#include <llvm/ADT/STLExtras.h>

namespace egc::x86 {

namespace {

bool makes_one_constant(const MachineInstruction& instruction) {
  return is_constant(instruction) && instruction.results.size() == 1 && instruction.results[0].words.size() == 1 &&
         instruction.results[0].fixed < 0;
}

void remove_unused_constants(MachineFunction& code) {
  std::vector<bool> is_used(code.words.size());
  for (const MachineInstruction& instruction : code.instructions)
    for_each_word(instruction.inputs, [&](Word word) { is_used[word] = true; });
  for (const MachineBlock& block : code.blocks)
    for (const MachineEdge& edge : block.edges)
      for (const Word word : edge.arguments)
        if (word != no_word) is_used[word] = true;
  std::erase_if(code.instructions, [&](const MachineInstruction& instruction) {
    return makes_one_constant(instruction) && !is_used[instruction.results[0].words[0]];
  });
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
    call.clobbers |= call.role == MachineInstruction::Real && (library.forms[call.form].tags & tag) != 0;
    if (call.clobbers || call.role == MachineInstruction::Call)
      call.results.push_back({.kind = MachineOperand::Registers,
                              .location = locations.eflags,
                              .words = {code.add_word(locations.eflags)}});
  }
}

void ConstantArguments::take_from(MachineFunction& code) {
  by_site_.clear();
  std::vector<const MachineInstruction*> constants;
  const auto is_call = [](const MachineInstruction& call) {
    return call.role == MachineInstruction::Call && call.clobbers;
  };
  if (llvm::none_of(code.instructions, is_call)) return;
  constants.resize(code.words.size());
  for (MachineInstruction& instruction : code.instructions) {
    if (makes_one_constant(instruction)) constants[instruction.results[0].words[0]] = &instruction;
    if (!is_call(instruction) || instruction.inputs.empty()) continue;
    const bool has_free_callee = instruction.inputs.back().fixed < 0;
    std::erase_if(instruction.inputs, [&](const MachineOperand& input) {
      if (input.fixed < 0 || input.words[0] == no_word || constants[input.words[0]] == nullptr) return false;
      by_site_[instruction.site].emplace_back(*constants[input.words[0]]).results[0].reg = input.fixed;
      if (has_free_callee) reserve(instruction, input);
      return true;
    });
  }
  remove_unused_constants(code);
}

void ConstantArguments::put_into(MachineFunction& code) {
  if (by_site_.empty()) return;
  for (MachineInstruction& instruction : std::exchange(code.instructions, {})) {
    if (instruction.role == MachineInstruction::Call)
      if (const auto constants = by_site_.find(instruction.site); constants != by_site_.end())
        llvm::append_range(code.instructions, constants->second);
    code.instructions.push_back(std::move(instruction));
  }
}

} // namespace egc::x86
