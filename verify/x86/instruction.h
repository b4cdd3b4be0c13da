#pragma once

#include "verify/x86/operand.h"

namespace egc::x86::simulator {

/// Where a jump may go.
struct Destination {
  std::string label;
  std::string table;  // For an indirect jump, the one that lists the label.
  unsigned index = 0; // Among the function's instructions.
};

struct Instruction {
  /// All but the first are those that no rule file declares.
  enum Kind : std::uint8_t { Declared, Move, Push, Pop, LoadX87, Call, Jump, IndirectJump, Trap, Return };
  Kind kind = Declared;
  Operator op = Operator(); // A conditional jump has the operator and inputs of the `set` with its condition.
  std::vector<Operand> inputs, results;
  std::string text;
  std::vector<Destination> destinations;
  bool is_tail_call = false;
  bool keeps_carry = false;      // inc and dec
  bool clears_vector = false;    // The rest of an XMM register that it writes part of.
  bool may_keep_high = false;    // Of a 32-bit result, when it sets the zero flag.
  bool may_count_zeros = false;  // `rep bsf`, which newer processors run as `tzcnt`.
  bool flags_unmodelled = false; // Its meaning says nothing of the flags that it sets.

  bool returns() const { return kind == Return || is_tail_call; }
  bool may_go_on() const {
    return !returns() && kind != Trap && kind != IndirectJump && (kind != Jump || !inputs.empty());
  }
};

} // namespace egc::x86::simulator
