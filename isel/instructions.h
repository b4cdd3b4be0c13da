#pragma once

// What a target's own passes ask of machine code, and the operands that they make.

#include "isel/machine.h"

namespace egc {

/// That of an instruction that the rule files are known to declare.
inline FormId first_form(const Library& library, std::string_view instruction) {
  return library.operations[library.find_operation(instruction).value()].forms.first;
}

/// The declaration of a Real instruction.
inline const Operation& operation_of(const MachineInstruction& instruction, const Library& library) {
  return library.operations[library.forms[instruction.form].instruction];
}

/// Whether it is any form of the same instruction as `form`.
inline bool is_a(const MachineInstruction& instruction, const Library& library, FormId form) {
  return instruction.role == MachineInstruction::Real &&
         library.forms[instruction.form].instruction == library.forms[form].instruction;
}

/// Whether it has any of them.
inline bool has_tag(const MachineInstruction& instruction, const Library& library, std::uint64_t tags) {
  return instruction.role == MachineInstruction::Real && (library.forms[instruction.form].tags & tags) != 0;
}

inline bool is_in(const MachineOperand& operand, LocationId location) {
  return operand.kind == MachineOperand::Registers && operand.location == location;
}

inline bool any_in(std::span<const MachineOperand> operands, LocationId location) {
  return std::ranges::any_of(operands, [&](const MachineOperand& operand) { return is_in(operand, location); });
}

inline MachineOperand word_operand(LocationId location, Word word) {
  return {.kind = MachineOperand::Registers, .location = location, .words = {word}};
}

inline MachineOperand immediate_operand(llvm::APInt value) {
  return {.kind = MachineOperand::Immediate, .value = std::move(value)};
}

/// For each word, by instructions and by edges.
inline std::vector<std::uint32_t> count_uses(const MachineFunction& code) {
  std::vector<std::uint32_t> uses(code.words.size());
  const auto count = [&](Word word) { ++uses[word]; };
  for (const MachineInstruction& instruction : code.instructions) for_each_word(instruction.inputs, count);
  for_each_argument(code, count);
  return uses;
}

template <class T>
void erase_marked(std::vector<T>& items, const std::vector<bool>& marks) {
  std::erase_if(items, [&](const T& item) { return marks[&item - items.data()]; });
}

} // namespace egc
