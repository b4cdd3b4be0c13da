#include "targets/x86/operands.h"

#include "isel/assembly.h"
#include "isel/print.h"
#include "rules/statics.h"
#include "targets/x86/address.h"
#include "targets/x86/symbols.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <bit>

namespace egc::x86 {

Operands::Lanes Operands::declared_type(const MachineInstruction& instruction, const MachineOperand& operand) const {
  const Operator op(library_.forms[instruction.form].instruction, instruction.parameters);
  const Operation& operation = library_.operations[op.code];
  const auto& results = instruction.results;
  const bool is_result = llvm::is_contained(llvm::make_pointer_range(results), &operand);
  const TypeExpr type = is_result ? library_[operation.results][&operand - results.data()].type
                                  : library_[operation.scope.values][&operand - instruction.inputs.data()].type;
  const auto variables = static_variables(op);
  const StaticContext evaluate{library_, variables};
  return {unsigned(evaluate(type.lanes)), unsigned(evaluate(type.width))};
}

bool Operands::print_styled(const MachineInstruction& instruction, const MachineOperand& operand,
                            std::string_view style) {
  static constexpr std::string_view size_letters = "bwlq", lane_letters[] = {"b", "w", "d", "q", "dq"};
  const auto log2_bytes = [&] { return std::countr_zero(declared_type(instruction, operand).width) - 3; };
  if (style == "size")
    out_ += size_letters[log2_bytes()];
  else if (style == "access")
    out_ += size_letters[std::countr_zero(instruction.parameters[0]) - 3];
  else if (style == "lane")
    out_ += lane_letters[log2_bytes()];
  else if (style == "double_lane")
    out_ += lane_letters[log2_bytes() + 1];
  else if (style == "condition")
    out_ += conditions[operand.value.getZExtValue()];
  else if (style == "offset")
    print_to(out_, frame_.slot(operand.location, operand.reg).offset);
  else if (style == "base")
    out_ += gpr_name(frame_.slot(operand.location, operand.reg).base, 64);
  else if (style == "unsigned")
    print_to(out_, '$', operand.value.getZExtValue());
  else
    return false;
  return true;
}

void Operands::print(const MachineInstruction& instruction, const MachineOperand& operand, std::string_view style) {
  if (!style.empty() && print_styled(instruction, operand, style)) return;
  const auto bits = [&] {
    if (operand.location != locations_.gpr) return 0U;
    const Lanes type = declared_type(instruction, operand);
    return type.count * type.width;
  };
  if (locations_.is_memory_operand(operand.location))
    print_address(instruction, operand);
  else if (operand.symbol != no_symbol)
    out_ += symbol_operand(function_.symbols[operand.symbol], style);
  else if (style == "addend")
    out_ += addend(operand.value.getSExtValue());
  else if (is_pool_entry(operand, library_))
    print_pool_entry(operand.value.zext(128));
  else if (operand.kind == MachineOperand::Immediate)
    print_to(out_, '$', operand.value.getSExtValue());
  else
    print_place(operand.location, operand.reg, style == "8" ? 8 : style == "32" ? 32 : bits());
}

void Operands::print_pool_entry(const llvm::APInt& value) {
  print_to(out_, ".LCPI", function_.number, '_', pool_.try_emplace(value, pool_.size()).first->second, "(%rip)");
}

void Operands::print_address(const MachineInstruction& instruction, const MachineOperand& operand) {
  const AddressMode mode = address_mode(instruction);
  auto next = instruction.inputs.begin() + library_.forms[instruction.form].inputs.count;
  std::int64_t displacement = operand.value.getSExtValue();
  std::string_view base;
  const auto start_at = [&](FramePlace place) {
    displacement += place.offset;
    base = gpr_name(place.base, 64);
  };
  if (mode.base == AddressMode::InFrame) {
    start_at(frame_.object(mode.object));
  } else if (mode.base == AddressMode::Register) {
    const MachineOperand& holder = *next++;
    start_at(holder.location == locations_.stack ? frame_.slot(holder.location, holder.reg)
                                                 : FramePlace{Gpr(holder.reg), 0});
  }
  if (mode.is_in_thread) out_ += "%fs:";
  if (operand.symbol != no_symbol) {
    out_ += symbol_operand(function_.symbols[operand.symbol]) + addend(displacement);
    if (base.empty() && mode.scale == 0 && !mode.is_in_thread) base = "%rip";
  } else if (displacement != 0 || base.empty()) {
    print_to(out_, displacement);
  }
  if (mode.scale > 1)
    print_to(out_, '(', base, ',', gpr_name(next->reg, 64), ',', unsigned(mode.scale), ')');
  else if (mode.scale == 1)
    print_to(out_, '(', base, ',', gpr_name(next->reg, 64), ')');
  else if (!base.empty())
    print_to(out_, '(', base, ')');
}

void Operands::print_place(LocationId location, unsigned reg, unsigned bits) {
  if (location == locations_.gpr)
    out_ += gpr_name(reg, bits);
  else if (location == locations_.xmm)
    out_ += xmm_name(reg);
  else
    frame_.slot(location, reg).print(out_);
}

void Operands::print_constant_pool() {
  if (pool_.empty()) return;
  out_ += "\t.section\t.rodata.cst16,\"aM\",@progbits,16\n\t.p2align\t4\n";
  const auto half = [](const llvm::APInt& value, unsigned start) {
    return llvm::utohexstr(value.extractBitsAsZExtValue(64, start), /*LowerCase=*/true, /*Width=*/16);
  };
  for (const auto& [value, index] : pool_)
    print_to(out_, ".LCPI", function_.number, '_', index, ":\n\t.quad\t0x", half(value, 0), ", 0x", half(value, 64),
             '\n');
}

} // namespace egc::x86
