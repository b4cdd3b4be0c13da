#pragma once

#include "verify/x86/instruction.h"
#include "verify/x86/line.h"

namespace egc::x86::simulator {

class Decoder {
public:
  Decoder(const Library& library, const TargetOptions& options);

  /// Throws Unsupported for an instruction that it does not know, and an Error for one that the CPU lacks.
  Instruction decode(llvm::StringRef statement) const;

private:
  std::optional<Instruction> decode_declared(llvm::StringRef text, const Conventions& conventions = {}) const;
  std::optional<Instruction> decode_transfer(const Line& line) const;
  std::optional<Instruction> decode_operation(const Line& line) const;

  std::unique_ptr<Target> target_, with_all_features_;
  AsmMatcher matcher_;
};

} // namespace egc::x86::simulator
