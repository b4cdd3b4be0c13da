#pragma once

#include "verify/gcn/program.h"
#include "verify/run/random.h"
#include "verify/run/word_program.h"

namespace egc::gcn::simulator {

/// Memory as the instruction in hand sees it.
class WaveMemory final : public run::WordProgram::Host {
public:
  /// Whose accesses they are.
  struct Issuer {
    const Instruction* instruction;
    const std::uint8_t* lanes; // The lane of the wave for each of the program's.
    unsigned wave;             // In its group.
    std::uint64_t flat_scratch;
  };

  WaveMemory(const Cpu& cpu, const Config& config, run::Memory& memory, std::uint64_t seed)
      : memory(memory), random(seed), cpu_(cpu), config_(config) {}

  std::uint64_t junk_word() override { return random.next(); }
  llvm::APInt read(const Access& access, std::uint64_t address, unsigned lane) override;
  void write(const Access& access, std::uint64_t address, const llvm::APInt& value, const llvm::APInt& mask,
             unsigned lane) override;

  run::Memory& memory;
  run::Random random;
  Issuer issuer{};

private:
  void translate(Access& access, std::uint64_t& address, unsigned lane) const;

  const Cpu& cpu_;
  const Config& config_;
};

} // namespace egc::gcn::simulator
