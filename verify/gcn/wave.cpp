#include "verify/gcn/wave.h"

namespace egc::gcn::simulator {

using llvm::APInt;

Wave::Wave(const Library& library, const Cpu& cpu, const Config& config, WaveDomain& domain)
    : config_(config), evaluate_(library, cpu, domain), vectors_(config.vgprs), scc_(domain.random.percent(50)) {
  auto junk = [&] { return std::uint32_t(domain.random.next()); };
  std::ranges::generate(scalars_, junk);
  for (auto& lanes : vectors_) std::ranges::generate(lanes, junk);
}

APInt Wave::read(const Operand& operand, unsigned lane) {
  switch (operand.kind) {
  case Operand::Memory: return run::MachineDomain::state();
  case Operand::Constant: return operand.value;
  case Operand::Scc: return {1, scc_};
  case Operand::Mask: return {1, pair(operand.registers.first) >> lane & 1};
  case Operand::Words: break;
  }
  const auto [first, end] = operand.registers;
  APInt value((end - first) * 32, 0);
  for (unsigned reg = first; reg < end; ++reg) value.insertBits(word(reg, lane), (reg - first) * 32, 32);
  return value.trunc(operand.bits);
}

void Wave::write(const Operand& operand, unsigned lane, const APInt& value) {
  const auto [first, end] = operand.registers;
  if (operand.kind == Operand::Scc) {
    scc_ = value.isOne();
  } else if (operand.kind == Operand::Mask) {
    set_pair(first, pair(first) | value.getZExtValue() << lane);
  } else {
    for (unsigned reg = first; reg < end; ++reg) word(reg, lane) = value.extractBitsAsZExtValue(32, (reg - first) * 32);
  }
}

void Wave::execute(const Instruction& instruction) {
  if (instruction.kind == Instruction::ReadLane || instruction.kind == Instruction::WriteLane) {
    const unsigned lane = instruction.inputs[1].value.getZExtValue();
    return write(instruction.results[0], lane, read(instruction.inputs[0], lane));
  }
  if (instruction.kind != Instruction::Declared) return;

  const std::uint64_t active = pair(exec);
  const std::uint64_t lanes = instruction.runs_once() ? std::max<std::uint64_t>(active & -active, 1) : active;
  llvm::SmallVector<std::pair<unsigned, LaneEvaluator<WaveDomain>::Values>, 1> outcomes;
  for (unsigned lane = 0; lane < wave_size; ++lane) {
    if ((lanes >> lane & 1) == 0) continue;
    llvm::SmallVector<APInt, 6> inputs;
    for (const Operand& input : instruction.inputs) inputs.push_back(read(input, lane));
    outcomes.emplace_back(lane, evaluate_(instruction, inputs, APInt(32, word(m0)), lane * config_.scratch_bytes));
  }

  for (unsigned i = 0; i < instruction.results.size(); ++i) {
    const Operand& result = instruction.results[i];
    if (result.kind == Operand::Mask) set_pair(result.registers.first, 0);
    for (const auto& [lane, values] : outcomes) write(result, lane, values[i]);
  }
}

} // namespace egc::gcn::simulator
