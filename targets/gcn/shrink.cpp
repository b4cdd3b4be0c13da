#include "targets/gcn/finish.h"

namespace egc::gcn {

namespace {

bool fits(std::span<const OperandForm> places, std::span<const MachineOperand> operands) {
  return std::ranges::equal(places, operands, [](const OperandForm& place, const MachineOperand& operand) {
    if (operand.kind == MachineOperand::Immediate) return (place.immediates >> operand.immediate & 1) != 0;
    return (place.locations >> operand.location & 1) != 0 && (place.fixed < 0 || place.fixed == operand.reg);
  });
}

bool keeps_tie(const OperandForm& result, const MachineInstruction& instruction) {
  return result.tied < 0 || instruction.inputs[result.tied].reg == instruction.results[0].reg;
}

void take_late_form(MachineInstruction& instruction, const Target& target) {
  const Library& library = target.library;
  const Operation& operation = library.operations[library.forms[instruction.form].instruction];
  for (FormId id = operation.forms.first; id < operation.forms.first + operation.forms.count; ++id) {
    const Form& form = library.forms[id];
    if (!form.late || !target.has(form, instruction.parameters) || !fits(library[form.results], instruction.results))
      continue;
    if (target.cost(form, instruction.parameters).bytes >=
        target.cost(library.forms[instruction.form], instruction.parameters).bytes)
      continue;
    // Two swaps restore the order.
    for (unsigned order = 0; order < (operation.commutative ? 2 : 1); ++order) {
      if (fits(library[form.inputs], instruction.inputs) && keeps_tie(library[form.results][0], instruction)) {
        instruction.form = id;
        return;
      }
      if (operation.commutative) std::swap(instruction.inputs[0], instruction.inputs[1]);
    }
  }
}

} // namespace

void shrink(Listing& listing, const Target& target) {
  for (Statement& statement : listing)
    if (statement.control == Control::None && statement.instruction.modifiers.empty())
      take_late_form(statement.instruction, target);
}

} // namespace egc::gcn
