#include "isel/code_cost.h"

#include <llvm/ADT/StringExtras.h>

#include <cmath>

namespace egc {

namespace {

float move_cost(const MachineInstruction& move, const CostModel& costs) {
  const auto file_of = [&](const MachineOperand& operand) { return costs.library.locations[operand.location].file; };
  const bool spills = file_of(move.inputs[0]) != file_of(move.results[0]);
  return costs.plain_cost() * (spills ? 2 : 1);
}

float instruction_cost(const MachineInstruction& instruction, const CostModel& costs) {
  if (instruction.role == MachineInstruction::Move) return move_cost(instruction, costs);
  if (instruction.role == MachineInstruction::Call) return costs.plain_cost();
  float cost = costs.listed_cost(instruction.form, instruction.parameters);
  for (const Modifier& modifier : instruction.modifiers) cost += costs.listed_cost(modifier.form, modifier.parameters);
  for (const MachineOperand& input : instruction.inputs)
    if (input.kind == MachineOperand::Immediate && input.symbol == no_symbol)
      cost += costs.immediate_cost(input.immediate);
  // A group issues once.
  return instruction.joins_previous ? std::max(cost - costs.unit_cost(), 0.F) : cost;
}

} // namespace

CodeCost CodeCost::of(const MachineFunction& code, const CostModel& costs) {
  CodeCost total;
  BlockId block = 0;
  for (const MachineInstruction& instruction : code.instructions) {
    block += instruction.role == MachineInstruction::Exit ? 1 : 0;
    if (!has_text(instruction)) continue;
    total.cost += code.blocks[block].frequency * instruction_cost(instruction, costs);
    ++total.instructions;
  }
  return total;
}

void CodeCost::correct(std::string_view assembly, const CostModel& costs) {
  const unsigned printed = llvm::count_if(llvm::split(assembly, '\n'), [](llvm::StringRef line) {
    const llvm::StringRef text = line.ltrim();
    return !text.empty() && text.size() != line.size() && llvm::isAlpha(text[0]);
  });
  cost += (double(printed) - instructions) * costs.plain_cost();
  instructions = printed;
}

bool CodeCost::beats(const CodeCost& other) const {
  constexpr double rounding = 1e-3;
  return std::abs(cost - other.cost) > rounding ? cost < other.cost : instructions < other.instructions;
}

} // namespace egc
