#include "targets/gcn/finish.h"

namespace egc::gcn {

void hold_memory_operands(MachineFunction& code, const Cpu& cpu, const Isa& isa) {
  std::vector<MachineInstruction*> issued;
  for (MachineInstruction& instruction : code.instructions)
    if (instruction.role != MachineInstruction::Order) issued.push_back(&instruction);
  auto is_load = [&](std::size_t position, std::uint64_t of_unit) {
    return isa.memory_unit(*issued[position]) == of_unit && !Isa::is_store(*issued[position]);
  };
  // Entry and Exit, at the ends of each block, are in no unit.
  for (std::size_t position = 1; position + 1 < issued.size(); ++position) {
    MachineInstruction& instruction = *issued[position];
    const std::uint64_t own = isa.memory_unit(instruction);
    if (own == 0) continue;
    std::uint8_t rest = 0;
    while (cpu.xnack && rest + 1 < until_waited && is_load(position + rest + 1, own)) ++rest;
    for (MachineOperand& input : instruction.inputs) input.lingers = rest;
    if (Isa::is_store(instruction)) {
      MachineOperand& data = instruction.inputs.back();
      data.lingers = cpu.generation == 6 ? until_waited : std::max<unsigned>(rest, data.words.size() > 2);
    } else if (cpu.xnack) {
      instruction.results[0].early = rest > 0 || isa.memory_unit(*issued[position - 1]) == own;
    }
  }
}

} // namespace egc::gcn
