#include "targets/x86/operands.h"

#include "isel/assembly.h"
#include "rules/statics.h"
#include "targets/x86/address.h"
#include "targets/x86/symbols.h"

#include <fmt/format.h>

#include <bit>

namespace egc::x86 {

Operands::Lanes Operands::declared_type(const MachineInstruction& instruction, const MachineOperand& operand) const {
  const Operator op(library_.forms[instruction.form].instruction, instruction.parameters);
  const Operation& operation = library_.operations[op.code];
  const auto is_operand = [&](const MachineOperand& other) { return &other == &operand; };
  const auto &inputs = instruction.inputs, &results = instruction.results;
  const auto input = std::ranges::find_if(inputs, is_operand);
  const TypeExpr type = input != inputs.end() ? library_[operation.scope.values][input - inputs.begin()].type
                                              : library_[operation.results][&operand - results.data()].type;
  const auto variables = static_variables(op);
  const StaticContext evaluate{library_, variables};
  return {unsigned(evaluate(type.lanes)), unsigned(evaluate(type.width))};
}

void Operands::print(const MachineInstruction& instruction, const MachineOperand& operand, std::string_view style) {
  static constexpr std::string_view size_letters = "bwlq", lane_letters[] = {"b", "w", "d", "q", "dq"};
  const auto log2_bytes = [&] { return std::countr_zero(declared_type(instruction, operand).width) - 3; };
  const auto bits = [&] {
    const Lanes type = declared_type(instruction, operand);
    return type.count * type.width;
  };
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
    out_ += std::to_string(frame_.slot(operand.location, operand.reg).offset);
  else if (style == "base")
    out_ += gpr_name(frame_.slot(operand.location, operand.reg).base, 64);
  else if (style == "unsigned")
    out_ += '$' + std::to_string(operand.value.getZExtValue());
  else if (locations_.is_memory_operand(operand.location))
    print_address(instruction, operand);
  else if (operand.symbol != no_symbol)
    out_ += symbol_operand(function_.symbols[operand.symbol], style);
  else if (style == "addend")
    out_ += addend(operand.value.getSExtValue());
  else if (is_pool_entry(operand, library_))
    print_pool_entry(operand.value.zext(128));
  else if (operand.kind == MachineOperand::Immediate)
    out_ += '$' + std::to_string(operand.value.getSExtValue());
  else
    out_ += place(operand.location, operand.reg, style == "8" ? 8 : style == "32" ? 32 : bits());
}

void Operands::print_pool_entry(const llvm::APInt& value) {
  const std::size_t index = std::ranges::find(pool_, value) - pool_.begin();
  if (index == pool_.size()) pool_.push_back(value);
  out_ += fmt::format(".LCPI{}_{}(%rip)", number_, index);
}

void Operands::print_address(const MachineInstruction& instruction, const MachineOperand& operand) {
  const auto mode = std::bit_cast<AddressMode>(instruction.annotation);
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
    out_ += std::to_string(displacement);
  }
  if (mode.scale > 1)
    out_ += fmt::format("({},{},{})", base, gpr_name(next->reg, 64), mode.scale);
  else if (mode.scale == 1)
    out_ += fmt::format("({},{})", base, gpr_name(next->reg, 64));
  else if (!base.empty())
    out_.append("(").append(base) += ')';
}

std::string Operands::place(LocationId location, unsigned reg, unsigned bits) const {
  if (location == locations_.gpr) return std::string(gpr_name(reg, bits));
  if (location == locations_.xmm) return "%xmm" + std::to_string(reg);
  return frame_.slot(location, reg).text();
}

void Operands::print_constant_pool() {
  if (pool_.empty()) return;
  out_ += "\t.section\t.rodata.cst16,\"aM\",@progbits,16\n\t.p2align\t4\n";
  for (unsigned i = 0; i < pool_.size(); ++i)
    out_ += fmt::format(".LCPI{}_{}:\n\t.quad\t{:#018x}, {:#018x}\n", number_, i,
                        pool_[i].extractBitsAsZExtValue(64, 0), pool_[i].extractBitsAsZExtValue(64, 64));
}

} // namespace egc::x86
