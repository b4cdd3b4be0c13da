#pragma once

#include "verify/gcn/meanings.h"
#include "verify/gcn/wave_memory.h"

namespace egc::gcn::simulator {

/// The registers of one wave, which start as junk, and what instructions do to them.
class Wave {
public:
  Wave(const Config& config, unsigned number, Meanings& meanings, WaveMemory& memory);

  /// Registers are numbered as in `Registers`. Every lane sees the same SGPRs.
  std::uint32_t& word(unsigned reg, unsigned lane = 0) {
    return reg < scalar_registers ? scalars_[reg] : vectors_[reg - scalar_registers][lane];
  }
  std::uint64_t pair(unsigned reg) const { return scalars_[reg] | std::uint64_t(scalars_[reg + 1]) << 32; }
  void set_pair(unsigned reg, std::uint64_t value) {
    scalars_[reg] = value;
    scalars_[reg + 1] = value >> 32;
  }

  void execute(const Instruction& instruction);
  bool holds(Instruction::Condition condition) const;

private:
  using Lanes = std::span<const std::uint8_t>;

  std::uint32_t read_word(const Operand& operand, unsigned lane = 0);
  void set_mode(unsigned bits);
  void execute_declared(const Instruction& instruction);
  void gather(const Operand& operand, const run::WordProgram::Value& value, Lanes lanes);
  void scatter(const Operand& operand, const run::WordProgram::Value& value, Lanes lanes);

  unsigned number_;
  Meanings& meanings_;
  WaveMemory& memory_;
  std::array<std::uint32_t, scalar_registers> scalars_;
  std::vector<std::array<std::uint32_t, wave_size>> vectors_;
  bool scc_;
  unsigned mode_bits_;
  FloatMode mode_;
};

} // namespace egc::gcn::simulator
