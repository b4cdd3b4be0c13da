#pragma once

#include "verify/x86/operand.h"

namespace egc::x86::simulator {

struct Instruction {
  /// All but the first are those that no rule file declares.
  enum Kind : std::uint8_t { Declared, Move, Push, Pop, LoadX87, Jump, Trap, Return };
  Kind kind = Declared;
  Operator op = Operator();
  std::vector<Operand> inputs, results;
  std::string text;
  std::string label; // Of a jump. A conditional one has the operator and inputs of the `set` with its condition.
  unsigned target = 0;
  bool keeps_carry = false;      // inc and dec
  bool clears_vector = false;    // The rest of an XMM register that it writes part of.
  bool may_keep_high = false;    // Of a 32-bit result, when it sets the zero flag.
  bool flags_unmodelled = false; // Its meaning says nothing of the flags that it sets.
};

class Decoder {
public:
  Decoder(const Library& library, const TargetOptions& options);

  /// Throws Unsupported for an instruction that it does not know, and an Error for one that the CPU lacks.
  Instruction decode(llvm::StringRef statement) const;

private:
  std::optional<Instruction> decode_declared(llvm::StringRef line) const;

  std::unique_ptr<Target> target_, with_all_features_;
  run::AsmMatcher matcher_;
};

} // namespace egc::x86::simulator
