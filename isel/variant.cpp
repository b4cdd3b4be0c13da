#include "isel/variant.h"

namespace egc {

Variant::Variant(const Library& library, const Form& form)
    : inputs(library[form.inputs].begin(), library[form.inputs].end()), result(library[form.results][0]),
      needs(form.needs) {}

bool Variant::admits(const Library& library, const Form& modifier, unsigned operand) const {
  const Operation::Modifies modifies = library.operations[modifier.instruction].modifies;
  if (operand == Modifier::on_result)
    return modifies == Operation::AResult && (result.modifiers & library[modifier.inputs][0].modifiers) != 0;
  return modifies == Operation::AnInput && (inputs[operand].modifiers & library[modifier.results][0].modifiers) != 0;
}

void Variant::absorb(const Library& library, FormId modifier, const Parameters& parameters, unsigned operand) {
  const auto own_inputs = library[library.forms[modifier].inputs];
  const OperandForm& own_result = library[library.forms[modifier].results][0];
  const bool on_result = operand == Modifier::on_result;
  const OperandForm &wire = on_result ? own_inputs[0] : own_result, &far_side = on_result ? own_result : own_inputs[0];

  OperandForm& place = on_result ? result : inputs[operand];
  // A load puts its address in the operand's place.
  if (std::ranges::count(own_inputs, OperandForm{}) != 0) place = far_side;
  place.locations &= far_side.locations;
  place.immediates &= far_side.immediates;
  place.modifiers &= far_side.modifiers & ~wire.modifiers;
  if (far_side.tied > 0) place.tied = std::int8_t(inputs.size() + far_side.tied - 1);
  if ((needs & wire.modifiers) != 0) needs = 0;
  modifiers.push_back({modifier, parameters, std::uint8_t(operand), std::uint8_t(inputs.size())});
  inputs.append(own_inputs.begin() + 1, own_inputs.end());
}

} // namespace egc
