#include "verify/gcn/program.h"

#include "isel/assembly.h"
#include "verify/gcn/linker.h"
#include "verify/run/kernel_arguments.h"

namespace egc::gcn::simulator {

using llvm::StringRef;

namespace {

/// The operands that "s_set_gpr_idx_on INDEX, gpr_idx(SRC0,DST)" names, as a set for Instruction::indexed.
unsigned indexed_operands(StringRef line) {
  return line.contains("SRC0") | line.contains("SRC1") << 1 | line.contains("SRC2") << 2 |
         (line.contains("DST") ? Instruction::indexed_result : 0);
}

} // namespace

FloatMode decode_float_mode(unsigned bits) {
  const unsigned rounding = bits & 15, single = bits >> 4 & 3, others = bits >> 6 & 3;
  if (rounding != 0 || single % 3 != 0 || others % 3 != 0)
    throw run::Unsupported("the float mode {:#x} is not simulated", bits);
  return {single == 0, others == 0};
}

Instruction Instruction::at_index(std::uint32_t m0_value, const Config& config) const {
  auto shift = [&](Operand& operand) {
    const auto [first, end] = operand.registers;
    const unsigned index = m0_value & index_mask, file = operand.registers.is_scalar() ? 0 : scalar_registers;
    const unsigned count = file == 0 ? std::min<unsigned>(config.sgprs, vcc) : config.vgprs;
    const bool is_inside = first - file + index < count && end - file + index <= count;
    const unsigned start = is_inside ? first + index : file;
    operand.registers = {start, start + end - first};
    return is_inside;
  };
  Instruction moved = *this;
  for (unsigned i = 0; i < inputs.size(); ++i)
    if ((indexed >> i & 1) != 0 && inputs[i].kind == Operand::Words &&
        inputs[i].registers.is_scalar() == (unit == ScalarAlu))
      shift(moved.inputs[i]);
  if ((indexed & indexed_result) != 0 && !shift(moved.results[0])) moved.kind = Nop;
  return moved;
}

Program::Program(const Target& target, const Cpu& cpu, std::string_view assembly)
    : target_(target), cpu_(cpu), isa_(target.library), matcher_(target), configs_(assembly), sections_(assembly) {}

void Program::load(std::string_view assembly) {
  kernels_.clear();
  configs_ = Configs(assembly);
  sections_ = Sections(assembly);
}

const Kernel& Program::kernel(const ir::Function& function) {
  if (const auto known = kernels_.find(function.name); known != kernels_.end()) return known->second;
  run::require_kernel(function);
  const auto found = sections_.functions.find(symbol_name(function.name));
  if (found == sections_.functions.end()) throw run::Unsupported("the assembly has no kernel '{}'", function.name);

  Kernel kernel{configs_.find(function, cpu_)};
  Linker linker(sections_, function, kernel.config.lds_bytes);
  unsigned indexed = 0;
  for (const std::string& text : found->second.lines) {
    const std::string line = linker.resolve(text);
    std::optional<Instruction> special = decode_special(line, found->second);
    Instruction& instruction = kernel.code.emplace_back(special ? std::move(*special) : decode_declared(line));
    instruction.text = text;
    if (text.starts_with("s_set_gpr_idx_")) indexed = indexed_operands(text);
    if (indexed != 0 && instruction.unit == Instruction::VectorAlu) instruction.indexed = indexed;
  }
  kernel.data = std::move(linker.data);
  kernel.config.lds_bytes = linker.lds_bytes;
  return kernels_[function.name] = std::move(kernel);
}

} // namespace egc::gcn::simulator
