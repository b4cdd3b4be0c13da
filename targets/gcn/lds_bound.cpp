// Before GFX9, m0 bounds LDS addresses.

#include "targets/gcn/finish.h"

#include <llvm/ADT/STLExtras.h>

namespace egc::gcn {

namespace {

bool has_m0(std::span<const MachineOperand> operands, const Isa& isa) {
  return llvm::any_of(operands,
                      [&](const MachineOperand& operand) { return is_in(operand, isa.sgpr) && operand.fixed == m0; });
}

} // namespace

void share_m0(MachineFunction& code, const Cpu& cpu, const Isa& isa) {
  const auto uses_m0 = [&](const MachineInstruction& instruction) {
    return has_m0(instruction.inputs, isa) || has_m0(instruction.results, isa);
  };
  if (cpu.generation >= 9 || llvm::none_of(code.instructions, uses_m0)) return;
  for (MachineInstruction& instruction : code.instructions)
    if (isa.is(instruction, isa.lds)) instruction.results.push_back(fixed_at(isa.sgpr, m0));
}

void open_lds(Listing& listing, const Cpu& cpu, const Isa& isa) {
  if (cpu.generation >= 9) return;
  const auto first = llvm::find_if(listing, [&](const Statement& one) { return isa.is(one.instruction, isa.lds); });
  if (first == listing.end()) return;
  const Statement open{copy(isa.s_mov_b32, in_registers(isa.sgpr, m0), immediate_operand({32, ~0U}))};
  if (!has_m0(first->instruction.results, isa)) {
    // After the first scalar loads, it runs while they are under way.
    listing.insert(llvm::find_if(listing, [&](const Statement& one) { return !isa.is(one.instruction, isa.smem); }),
                   open);
    return;
  }
  Listing opened;
  bool is_open = false;
  for (Statement& statement : listing) {
    auto& results = statement.instruction.results;
    if (isa.is(statement.instruction, isa.lds)) {
      results.pop_back();
      if (!std::exchange(is_open, true)) opened.push_back(open);
    }
    is_open &= statement.control != Control::Label &&
               llvm::none_of(results, [&](const MachineOperand& result) { return isa.registers(result).first == m0; });
    opened.push_back(std::move(statement));
  }
  listing = std::move(opened);
}

} // namespace egc::gcn
