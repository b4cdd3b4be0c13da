#include "tests/x86/instances.h"

#include "core/concrete.h"
#include "rules/evaluator.h"
#include "targets/x86/address.h"
#include "targets/x86/printer.h"

#include <bit>

namespace egc::x86 {

using llvm::APInt;

bool InstanceMaker::runs_alone(const Form& form) const {
  const unsigned places = 1U << locations_.gpr | 1U << locations_.xmm | 1U << locations_.eflags;
  const auto is_in = [](unsigned allowed) {
    return [=](const OperandForm& operand) {
      return operand.locations != 0 ? (operand.locations & allowed) != 0
                                    : operand.modifiers == 0 || operand.immediates != 0;
    };
  };
  return !form.late && (form.tags & (library_.tag("call") | library_.tag("system"))) == 0 &&
         library_.operations[form.instruction].modifies == Operation::Nothing &&
         std::ranges::all_of(library_[form.results], is_in(places)) &&
         std::ranges::all_of(library_[form.inputs], is_in(places | 1U << locations_.address));
}

MachineInstruction InstanceMaker::random_instance(FormId id, const Parameters& parameters, bool is_plain) {
  const Form& form = library_.forms[id];
  MachineInstruction instruction{.form = id, .parameters = parameters};
  instruction.annotation = std::bit_cast<std::uint32_t>(AddressMode{AddressMode::Register});
  for (const OperandForm& place : library_[form.inputs])
    instruction.inputs.push_back(
        random_input(place, instruction.inputs.size(), type_of(instruction, instruction.inputs.size()), is_plain));
  for (const OperandForm& place : library_[form.results])
    instruction.results.push_back(place.tied >= 0 ? instruction.inputs[place.tied] : in_register(place, R11));
  if (std::ranges::any_of(instruction.inputs,
                          [&](const MachineOperand& input) { return input.location == locations_.address; }))
    instruction.inputs.push_back(in_register({.locations = std::uint8_t(1U << locations_.gpr)}, Rsi));
  return instruction;
}

std::string InstanceMaker::print(const MachineInstruction& instruction, unsigned number) const {
  std::string text;
  const MachineFunction code{.instructions = {instruction, {.role = MachineInstruction::Exit}}, .blocks = {{}}};
  print_function({.name = fmt::format("f{}", number), .number = number}, code, {}, library_, locations_, text);
  return text;
}

InstanceMaker::Lanes InstanceMaker::type_of(const MachineInstruction& instruction, unsigned input) const {
  const Operator op(library_.forms[instruction.form].instruction, instruction.parameters);
  const TypeExpr type = library_[library_.operations[op.code].scope.values][input].type;
  const auto variables = static_variables(op);
  const StaticContext evaluate{library_, variables};
  return {unsigned(evaluate(type.lanes)), unsigned(evaluate(type.width))};
}

APInt InstanceMaker::random_value(unsigned lanes, unsigned width) {
  APInt value(lanes * width, 0);
  for (unsigned i = 0; i < lanes; ++i)
    value.insertBits(random_.percent(60) ? random_.edge(width) : random_.bits(width), i * width);
  return value;
}

MachineOperand InstanceMaker::in_register(const OperandForm& place, unsigned reg) const {
  if (!place.locations) return {};
  return {.kind = MachineOperand::Registers,
          .location = LocationId(std::countr_zero(place.locations)),
          .reg = place.fixed >= 0 ? place.fixed : int(reg),
          .words = {0}};
}

MachineOperand InstanceMaker::random_input(const OperandForm& place, unsigned position, Lanes type, bool is_plain) {
  if (place.locations == 1U << locations_.address)
    return {.kind = MachineOperand::Immediate, .location = locations_.address, .value = APInt(64, 0)};
  if (!place.immediates || (place.locations && (is_plain || random_.percent(60))))
    return in_register(place, R8 + position % 3);
  const std::int64_t width = type.count * type.width;
  for (ConcreteDomain domain;;) {
    const APInt value =
        std::exchange(is_plain, false) ? APInt(64, 4).zextOrTrunc(width) : random_value(type.count, type.width);
    for (unsigned kind = 0; kind < library_.immediates.size(); ++kind) {
      const Immediate& immediate = library_.immediates[kind];
      const StaticContext statics{library_, {&width, 1}};
      if ((place.immediates >> kind & 1) && statics.bits(library_[immediate.scope.values][0].type) == width &&
          Evaluator(domain, statics, immediate.scope, {&value, 1})(immediate.accepts).isAllOnes())
        return {.kind = MachineOperand::Immediate, .immediate = std::uint8_t(kind), .value = value};
    }
  }
}

} // namespace egc::x86
