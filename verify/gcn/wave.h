#pragma once

#include "verify/gcn/program.h"
#include "verify/run/domain.h"

namespace egc::gcn::simulator {

constexpr unsigned wave_size = 64;

/// The registers of one wave, which start as junk, and what instructions do to them.
class Wave {
public:
  Wave(const Library& library, const Cpu& cpu, const Config& config, run::MachineDomain& domain);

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

private:
  using Values = llvm::SmallVector<llvm::APInt, 2>;

  Values evaluate(const Instruction& instruction, unsigned lane);
  llvm::APInt read(const Operand& operand, unsigned lane);
  void write(const Operand& operand, unsigned lane, const llvm::APInt& value);
  void resolve_descriptor(llvm::APInt& descriptor, unsigned lane) const;
  void check_lds_bounds(const llvm::APInt& base, std::span<const run::AccessRecord> accesses) const;

  const Library& library_;
  const Cpu& cpu_;
  const Config& config_;
  run::MachineDomain& domain_;
  std::array<std::uint32_t, scalar_registers> scalars_;
  std::vector<std::array<std::uint32_t, wave_size>> vectors_;
  bool scc_, m0_is_set_ = false;
};

} // namespace egc::gcn::simulator
