#include "isel/code_cost.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <cmath>

namespace egc {

namespace {

double sum_by_frequency(const MachineFunction& code, auto cost_of) {
  double total = 0;
  BlockId block = 0;
  for (const MachineInstruction& instruction : code.instructions) {
    if (has_text(instruction)) total += code.blocks[block].frequency * cost_of(instruction);
    if (instruction.role == MachineInstruction::Exit) ++block;
  }
  return total;
}

float own_cost(const MachineInstruction& instruction, const CostModel& costs) {
  if (instruction.role != MachineInstruction::Real) return costs.plain_cost();
  float cost = costs.listed_cost(instruction.form, instruction.parameters);
  for (const MachineOperand& input : instruction.inputs)
    if (input.kind == MachineOperand::Immediate && input.symbol == no_symbol)
      cost += costs.immediate_cost(input.immediate);
  // A group issues once.
  return instruction.joins_previous ? std::max(cost - costs.unit_cost(), 0.F) : cost;
}

} // namespace

void CodeCost::add_modifiers(const MachineFunction& code, const CostModel& costs) {
  cost += sum_by_frequency(code, [&](const MachineInstruction& instruction) {
    float total = 0;
    for (const Modifier& modifier : instruction.modifiers)
      total += costs.listed_cost(modifier.form, modifier.parameters);
    return total;
  });
}

void CodeCost::add_instructions(const MachineFunction& code, const CostModel& costs, const RegisterFiles& files) {
  const auto is_spilled = [&](const MachineOperand& operand) {
    const LocationId file = costs.library.locations[operand.location].file;
    return operand.kind == MachineOperand::Registers && llvm::any_of(files, [&](const RegisterFile& other) {
             return other.kind == RegisterFile::Ordinary && other.spill_file == file;
           });
  };
  instructions += llvm::count_if(code.instructions, has_text);
  cost += sum_by_frequency(code, [&](const MachineInstruction& instruction) {
    const bool spills = llvm::any_of(instruction.inputs, is_spilled) || llvm::any_of(instruction.results, is_spilled);
    return own_cost(instruction, costs) + (spills ? costs.plain_cost() : 0);
  });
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
