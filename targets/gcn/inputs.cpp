#include "targets/gcn/inputs.h"

#include <llvm/Support/MathExtras.h>

#include <bit>

namespace egc::gcn {

namespace {

constexpr Inputs all_inputs{.enabled = 0xffff};

Input provisionally_at(unsigned reg) {
  unsigned input = 0;
  while (all_inputs.first_register(Input(input)) != reg) ++input;
  return Input(input);
}

} // namespace

unsigned words_of(Input input) {
  return input == Input::ScratchDescriptor ? 4 : input >= Input::GroupX && input <= Input::WaveOffset ? 1 : 2;
}

unsigned Inputs::first_register(Input input) const {
  unsigned next = 0;
  for (unsigned earlier = 0; earlier < unsigned(input); ++earlier)
    if (const unsigned words = words_of(Input(earlier)); has(Input(earlier))) next = llvm::alignTo(next, words) + words;
  return input == Input::End ? next : llvm::alignTo(next, words_of(input));
}

AbiBuilder::Value read_input(Input input, const Isa& isa, AbiBuilder& builder) {
  return builder.input(32 * words_of(input), isa.sgpr, all_inputs.first_register(input));
}

void place_inputs(MachineFunction& code, const Cpu& cpu, const Isa& isa) {
  MachineInstruction& entry = code.instructions.front();
  Inputs inputs;
  if (!cpu.is_hsa) inputs.enable(Input::Segment);
  for (const MachineOperand& operand : entry.results) {
    if (operand.location == isa.vgpr)
      inputs.last_item = std::max<unsigned>(inputs.last_item, operand.fixed);
    else
      inputs.enable(provisionally_at(operand.fixed));
  }
  for (MachineOperand& operand : entry.results)
    if (operand.location != isa.vgpr) operand.fixed = inputs.first_register(provisionally_at(operand.fixed));
  entry.annotation = std::bit_cast<std::uint32_t>(inputs);
}

Inputs placed_inputs(const MachineFunction& code) {
  return std::bit_cast<Inputs>(code.instructions.front().annotation);
}

} // namespace egc::gcn
