#include "targets/x86/shorten.h"

#include "rules/statics.h"
#include "targets/x86/address.h"
#include "targets/x86/high_halves.h"
#include "targets/x86/operands.h"

#include <llvm/ADT/STLExtras.h>

#include <bit>

namespace egc::x86 {

namespace {

/// The copy from an address to a register.
bool is_lea(const MachineInstruction& instruction, const Library& library, const Locations& locations) {
  return instruction.role == MachineInstruction::Real && operation_of(instruction, library).is_copy &&
         instruction.modifiers.empty() && instruction.inputs[0].location == locations.address;
}

void clear_by_xor(MachineInstruction& constant, const Library& library) {
  const std::uint64_t zeroing = library.tag("zeroing");
  constant.form = operation_of(constant, library).forms.first;
  while (!has_tag(constant, library, zeroing)) ++constant.form;
}

/// An `lea` that overwrites one of its two parts is an `add`, which more ports run, or a `shl`, which is shorter.
void update_in_place(MachineInstruction& lea, const Library& library) {
  if (lea.inputs[0].symbol != no_symbol) return;
  const AddressMode mode = address_mode(lea);
  const unsigned bits = result_bits(library, {library.forms[lea.form].instruction, lea.parameters});
  const llvm::APInt displacement = lea.inputs[0].value.trunc(bits);
  const auto become = [&](std::string_view name, MachineOperand updated, MachineOperand other) {
    if (updated.location != lea.results[0].location || updated.reg != lea.results[0].reg) return;
    lea.form = first_form(library, name);
    lea.parameters = {std::uint16_t(bits)};
    lea.inputs = {std::move(updated), std::move(other)};
  };
  if (mode.base == AddressMode::Register && mode.scale == 0) {
    become("ADD", lea.inputs[1], immediate_operand(displacement));
  } else if (mode.base == AddressMode::Register && mode.scale == 1 && displacement.isZero()) {
    const unsigned updated = lea.inputs[1].reg == lea.results[0].reg ? 1 : 2;
    become("ADD", lea.inputs[updated], lea.inputs[3 - updated]);
  } else if (mode.base == AddressMode::None && mode.scale > 1 && displacement.isZero()) {
    become("SHL.constant", lea.inputs[1], immediate_operand({bits, std::uint64_t(std::countr_zero(mode.scale))}));
  }
}

/// `inc` and `dec` are shorter, and set all flags but the carry alike.
void step_by_one(MachineInstruction& sum, const Library& library, const Locations& locations) {
  const Form& form = library.forms[sum.form];
  const auto amount = sum.inputs.begin() + form.inputs.count - 1;
  if (amount->kind != MachineOperand::Immediate || locations.is_memory_operand(amount->location) ||
      amount->symbol != no_symbol || !amount->value.abs().isOne())
    return;
  const auto [verb, ending] = llvm::StringRef(library[library.operations[form.instruction].name]).split('.');
  if ((verb != "ADD" && verb != "SUB") || (!ending.empty() && ending != "store")) return;
  const std::string step = (verb == "ADD") == amount->value.isOne() ? "INC" : "DEC";
  sum.form = first_form(library, ending.empty() ? step : step + ".store");
  sum.inputs.erase(amount);
}

bool reads_carry(const MachineInstruction& reader) {
  const MachineOperand& first = reader.inputs[0];
  const bool has_code = first.kind == MachineOperand::Immediate && first.value.getBitWidth() == 4;
  if (reader.role != MachineInstruction::Exit && !has_code) return true;
  const unsigned code = has_code ? first.value.getZExtValue() : reader.annotation;
  return code >= std::size(conditions) || conditions[code & ~1U].starts_with('b');
}

/// Whether a block reads flags that another has set.
bool passes_flags(const MachineFunction& code, const Locations& locations) {
  if (code.blocks.size() == 1) return false;
  bool are_set = false;
  for (const MachineInstruction& instruction : code.instructions) {
    are_set &= instruction.role != MachineInstruction::Entry;
    if (!are_set && any_in(instruction.inputs, locations.eflags)) return true;
    are_set = are_set || any_in(instruction.results, locations.eflags);
  }
  return false;
}

/// A move of 32 bits mostly needs no prefix. A spilled value is tested by comparing it with 0.
void fit_to_places(MachineInstruction& instruction, const MachineFunction& code, FormId test_self,
                   const Library& library, const Locations& locations) {
  const auto is_narrow = [&](Word word) { return word != no_word && code.words[word].read_bits - 1U < 32; };
  if (instruction.role == MachineInstruction::Move && llvm::all_of(instruction.inputs[0].words, is_narrow))
    instruction.parameters = narrow_move;
  if (!is_a(instruction, library, test_self) || instruction.inputs[0].location != locations.spill) return;
  instruction.form = first_form(library, "CMP");
  instruction.inputs.push_back(immediate_operand({instruction.parameters[0], 0}));
}

/// Also takes the forms that overwrite the flags, or keep the carry, where nothing reads them.
void choose_forms(MachineFunction& code, const Library& library, const Locations& locations) {
  const std::uint64_t constant = library.tag("constant");
  const FormId test_self = first_form(library, "TEST_SELF");
  const bool leave_blocks = passes_flags(code, locations);
  bool flags_are_live = false, carry_is_live = false;
  for (MachineInstruction& instruction : llvm::reverse(code.instructions)) {
    if (instruction.role == MachineInstruction::Exit) flags_are_live = carry_is_live = leave_blocks;
    if (!flags_are_live && has_tag(instruction, library, constant) && instruction.inputs[0].value.isZero())
      clear_by_xor(instruction, library);
    if (!flags_are_live && is_lea(instruction, library, locations)) update_in_place(instruction, library);
    if (!carry_is_live && instruction.role == MachineInstruction::Real && !instruction.inputs.empty())
      step_by_one(instruction, library, locations);
    fit_to_places(instruction, code, test_self, library, locations);
    if (any_in(instruction.results, locations.eflags)) flags_are_live = carry_is_live = false;
    if (!any_in(instruction.inputs, locations.eflags)) continue;
    flags_are_live = true;
    carry_is_live |= reads_carry(instruction);
  }
}

/// Those that could have absorbed a load.
void allow_spilled_inputs(MachineInstruction& instruction, FormId test_self, const Library& library,
                          const Locations& locations) {
  const auto is_in_memory = [&](const MachineOperand& operand) {
    return operand.kind == MachineOperand::Memory || locations.is_memory_operand(operand.location) ||
           operand.location == locations.stack || is_pool_entry(operand, library);
  };
  if (llvm::any_of(instruction.inputs, is_in_memory)) return;
  if (is_a(instruction, library, test_self)) instruction.inputs[0].may_be_spilled = true;
  const Form& chosen = library.forms[instruction.form];
  for (const Form& form : library[operation_of(instruction, library).forms])
    for (auto [input, place] : llvm::zip(instruction.inputs, library[form.inputs]))
      input.may_be_spilled |= place.modifiers != 0 && input.words.size() == 1 && form.text.first == chosen.text.first;
}

} // namespace

void advise_allocator(MachineFunction& code, const Library& library, const Locations& locations) {
  const std::uint64_t clears_high = library.tag("clears_high");
  const FormId test_self = first_form(library, "TEST_SELF");
  for (MachineInstruction& instruction : code.instructions) {
    if (instruction.role != MachineInstruction::Real) continue;
    if (has_tag(instruction, library, clears_high) ||
        (is_lea(instruction, library, locations) && is_in(instruction.inputs.back(), locations.gpr)))
      instruction.results[0].prefers = std::int8_t(instruction.inputs.size() > 1 ? 1 : 0);
    allow_spilled_inputs(instruction, test_self, library, locations);
  }
}

void shorten(MachineFunction& code, const Library& library, const Locations& locations) {
  choose_forms(code, library, locations);
  drop_high_clears(code, library, locations);
}

} // namespace egc::x86
