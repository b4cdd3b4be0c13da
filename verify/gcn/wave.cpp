#include "verify/gcn/wave.h"

#include <llvm/ADT/STLExtras.h>

namespace egc::gcn::simulator {

using Value = run::WordProgram::Value;

Wave::Wave(const Config& config, unsigned number, Meanings& meanings, WaveMemory& memory)
    : number_(number), meanings_(meanings), memory_(memory), vectors_(config.vgprs), scc_(memory.random.percent(50)) {
  auto fill = [&](std::span<std::uint32_t> words) {
    memory.random.fill({reinterpret_cast<std::uint8_t*>(words.data()), words.size_bytes()});
  };
  fill(scalars_);
  for (auto& lanes : vectors_) fill(lanes);
  // Junk would mostly pass for a bound on LDS addresses.
  scalars_[m0] = 0;
  set_mode(config.float_mode);
}

void Wave::set_mode(unsigned bits) {
  mode_bits_ = bits;
  mode_ = decode_float_mode(bits);
}

std::uint32_t Wave::read_word(const Operand& operand, unsigned lane) {
  return operand.kind == Operand::Constant ? operand.value.getZExtValue() : word(operand.registers.first, lane);
}

void Wave::gather(const Operand& operand, const Value& value, Lanes lanes) {
  for (unsigned index = 0; index < value.words.size(); ++index) {
    auto& row = meanings_.rows[value.words[index]];
    const unsigned reg = operand.registers.first + 2 * index, bits = std::min(64U, value.bits - 64 * index);
    const std::uint64_t mask = llvm::maskTrailingOnes<std::uint64_t>(bits);
    if (operand.kind == Operand::Mask) {
      for (unsigned i = 0; i < lanes.size(); ++i) row[i] = pair(reg) >> lanes[i] & 1;
    } else if (operand.kind == Operand::Scc || operand.registers.is_scalar()) {
      std::fill_n(row.begin(), lanes.size(),
                  operand.kind == Operand::Scc ? scc_
                  : bits > 32                  ? pair(reg) & mask
                                               : scalars_[reg] & mask);
    } else {
      const auto &low = vectors_[reg - scalar_registers], &high = vectors_[reg - scalar_registers + (bits > 32)];
      for (unsigned i = 0; i < lanes.size(); ++i) row[i] = (low[lanes[i]] | std::uint64_t(high[lanes[i]]) << 32) & mask;
    }
  }
}

void Wave::scatter(const Operand& operand, const Value& value, Lanes lanes) {
  const auto [first, end] = operand.registers;
  if (operand.kind == Operand::Scc) {
    if (!lanes.empty()) scc_ = meanings_.rows[value.words[0]][0] != 0;
  } else if (operand.kind == Operand::Mask) {
    std::uint64_t mask = 0;
    for (unsigned i = 0; i < lanes.size(); ++i) mask |= meanings_.rows[value.words[0]][i] << lanes[i];
    set_pair(first, mask);
  } else {
    for (unsigned index = 0; index < end - first; ++index) {
      const auto& row = meanings_.rows[value.words[index / 2]];
      std::uint32_t* words = &word(first + index);
      const unsigned stride = operand.registers.is_scalar() ? 0 : 1;
      for (unsigned i = 0; i < lanes.size(); ++i) words[stride * lanes[i]] = row[i] >> index % 2 * 32;
    }
  }
}

void Wave::execute_declared(const Instruction& instruction) {
  const std::uint64_t active = pair(exec);
  std::array<std::uint8_t, wave_size> listed;
  unsigned count = 0;
  for (std::uint64_t rest = instruction.runs_once() ? std::max<std::uint64_t>(active & -active, 1) : active; rest != 0;
       rest &= rest - 1)
    listed[count++] = std::countr_zero(rest);
  const Lanes lanes(listed.data(), count);

  const Meaning& meaning = meanings_.of(instruction, mode_);
  for (const auto [operand, value] : llvm::zip(instruction.inputs, meaning.inputs)) gather(operand, value, lanes);
  if (instruction.unit == Instruction::LocalMemory)
    std::fill_n(meanings_.rows[meaning.m0.words[0]].begin(), count, scalars_[m0]);
  memory_.issuer = {&instruction, listed.data(), number_, pair(flat_scratch)};
  meaning.program.run(meanings_.rows, count, memory_);
  for (const auto [operand, value] : llvm::zip(instruction.results, meaning.results)) scatter(operand, value, lanes);
  if (instruction.saved_exec) set_pair(instruction.saved_exec->first, active);
}

void Wave::execute(const Instruction& instruction) {
  switch (instruction.kind) {
  case Instruction::Declared: return execute_declared(instruction);
  case Instruction::ReadLane:
  case Instruction::WriteLane: {
    const unsigned lane = read_word(instruction.inputs[1]) % wave_size;
    word(instruction.results[0].registers.first, lane) = read_word(instruction.inputs[0], lane);
    return;
  }
  case Instruction::SetMode: return set_mode(instruction.with_field(mode_bits_, read_word(instruction.inputs[0])));
  case Instruction::Trap: throw Error("the kernel traps");
  default: return;
  }
}

bool Wave::holds(Instruction::Condition condition) const {
  switch (condition) {
  case Instruction::Scc0: return !scc_;
  case Instruction::Scc1: return scc_;
  case Instruction::VccZero: return pair(vcc) == 0;
  case Instruction::VccNonZero: return pair(vcc) != 0;
  case Instruction::ExecZero: return pair(exec) == 0;
  case Instruction::ExecNonZero: return pair(exec) != 0;
  default: return true;
  }
}

} // namespace egc::gcn::simulator
