#include "targets/gcn/finish.h"

namespace egc::gcn {

namespace {

bool fits(std::span<const OperandForm> places, std::span<const MachineOperand> operands,
          const MachineInstruction& instruction) {
  return std::ranges::equal(places, operands, [&](const OperandForm& place, const MachineOperand& operand) {
    if (operand.kind == MachineOperand::Immediate) return (place.immediates >> operand.immediate & 1) != 0;
    return (place.locations >> operand.location & 1) != 0 && (place.fixed < 0 || place.fixed == operand.reg) &&
           (place.tied < 0 || instruction.inputs[place.tied].reg == operand.reg);
  });
}

void take_late_form(MachineInstruction& instruction, const Target& target) {
  const Library& library = target.library;
  const Operation& operation = operation_of(instruction, library);
  for (FormId id = operation.forms.first; id < operation.forms.first + operation.forms.count; ++id) {
    const Form& form = library.forms[id];
    if (!form.late || !target.has(form, instruction.parameters) ||
        !fits(library[form.results], instruction.results, instruction))
      continue;
    if (target.cost(form, instruction.parameters).bytes >=
        target.cost(library.forms[instruction.form], instruction.parameters).bytes)
      continue;
    // Two swaps restore the order.
    for (unsigned order = 0; order < (operation.commutative ? 2 : 1); ++order) {
      if (fits(library[form.inputs], instruction.inputs, instruction)) {
        instruction.form = id;
        return;
      }
      if (operation.commutative) std::swap(instruction.inputs[0], instruction.inputs[1]);
    }
  }
}

/// A scalar instruction with a literal, as one that holds a small constant itself and overwrites its other input.
struct Update {
  std::string_view name;
  unsigned input;
  llvm::APInt constant;
};

std::optional<Update> as_update(const MachineInstruction& instruction, const Library& library) {
  const auto& inputs = instruction.inputs;
  if (inputs.size() != 2 || inputs[0].kind == inputs[1].kind) return {};
  const unsigned input = inputs[0].kind == MachineOperand::Immediate;
  const MachineOperand& literal = inputs[1 - input];
  if (literal.kind != MachineOperand::Immediate || library.immediates[literal.immediate].bytes == 0 ||
      literal.value.getBitWidth() != 32)
    return {};
  const std::string_view name = library[operation_of(instruction, library).name];
  const llvm::APInt& value = literal.value;
  if ((name == "S_ADD_U32" || name == "S_ADD_I32") && value.isSignedIntN(16))
    return Update{"S_ADDK_I32", input, value.trunc(16)};
  if (name == "S_MUL_I32" && value.isSignedIntN(16)) return Update{"S_MULK_I32", input, value.trunc(16)};
  if (name == "S_OR" && value.isPowerOf2()) return Update{"S_BITSET1_B32", input, {32, value.countr_zero()}};
  if (name == "S_AND" && (~value).isPowerOf2()) return Update{"S_BITSET0_B32", input, {32, value.countr_one()}};
  return {};
}

void take_update(MachineInstruction& instruction, const Isa& isa) {
  const MachineOperand& result = instruction.results[0];
  if (result.location != isa.sgpr || result.reg != instruction.inputs[result.prefers].reg) return;
  const Update update = as_update(instruction, isa.library).value();
  instruction.form = isa.form(update.name);
  instruction.inputs = {instruction.inputs[update.input], immediate_operand(update.constant)};
}

} // namespace

void prefer_short_forms(MachineFunction& code, const Isa& isa) {
  const std::vector<std::uint32_t> uses = count_uses(code);
  for (MachineInstruction& instruction : code.instructions) {
    auto& results = instruction.results;
    if (instruction.role != MachineInstruction::Real || !instruction.modifiers.empty() || results.empty() ||
        results[0].words.size() != 1 || results[0].tied >= 0)
      continue;
    if (results[0].location == isa.sgpr) {
      // The short forms set scc differently.
      if (const auto update = as_update(instruction, isa.library);
          update && (results.size() == 1 || uses[results[1].words[0]] == 0))
        results[0].prefers = std::int8_t(update->input);
    } else if (instruction.inputs.size() == 3) {
      for (const Form& form : isa.library[operation_of(instruction, isa.library).forms]) {
        const int tied = isa.library[form.results][0].tied;
        if (form.late && tied >= 0 && !instruction.inputs[tied].words.empty() &&
            instruction.inputs[tied].location == isa.vgpr)
          results[0].prefers = std::int8_t(tied);
      }
    }
  }
}

void shrink(Listing& listing, const Target& target, const Isa& isa) {
  for (Statement& statement : listing) {
    MachineInstruction& instruction = statement.instruction;
    if (statement.control != Control::None || !instruction.modifiers.empty()) continue;
    if (!instruction.results.empty() && instruction.results[0].prefers >= 0) take_update(instruction, isa);
    take_late_form(instruction, target);
  }
}

} // namespace egc::gcn
