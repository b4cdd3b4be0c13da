#pragma once

#include "verify/gcn/lane.h"
#include "verify/run/domain.h"

namespace egc::gcn::simulator {

constexpr unsigned wave_size = 64;

/// Concrete values, with what a LaneEvaluator asks of its domain.
struct WaveDomain : run::MachineDomain {
  using MachineDomain::MachineDomain, MachineDomain::require;

  static void require(const Value& condition, std::string_view fault) {
    if (!condition.isAllOnes()) throw Error("{}", fault);
  }
  static std::optional<Value> as_constant(const Value& value) { return value; }
  std::span<const run::AccessRecord> log() const { return memory.log; }
};

/// The registers of one wave, which start as junk, and what instructions do to them.
class Wave {
public:
  Wave(const Library& library, const Cpu& cpu, const Config& config, WaveDomain& domain);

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
  llvm::APInt read(const Operand& operand, unsigned lane);
  void write(const Operand& operand, unsigned lane, const llvm::APInt& value);

  const Config& config_;
  LaneEvaluator<WaveDomain> evaluate_;
  std::array<std::uint32_t, scalar_registers> scalars_;
  std::vector<std::array<std::uint32_t, wave_size>> vectors_;
  bool scc_;
};

} // namespace egc::gcn::simulator
