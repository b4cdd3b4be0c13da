#pragma once

#include "targets/x86/shuffle/picks.h"

namespace egc::x86 {

// Costs in the search. An instruction on the one port that shuffles is dearer than one that any vector port runs.
constexpr unsigned logic_cost = 10, shuffle_cost = 14, copy_cost = 8, pool_cost = 3;

/// One instruction of a plan, on operands `x` and `y`, or one of its leaves.
struct Step {
  /// In the order of the constants of steps.egr. A comment says what the immediate is, if not the instruction's own.
  enum Kind : std::uint8_t {
    Source, // Its number
    Zero,
    Or,   // Of bytes that are zero in one operand
    Pack, // The bytes in a lane of the result. The operands' lanes are twice as long, with the high half clear
    Fold, // Any shuffle of a constant
    Mask,
    ShiftLeft, // The bytes in a lane, plus those to shift by
    ShiftRight,
    Extend, // The bytes in a lane of the result, plus those in one of the operand
    Movq,
    Pshufd,
    Pshuflw,
    Pshufhw,
    Pshufb,
    UnpackLow, // The bytes in a lane
    UnpackHigh,
    Shufps,
    Movhlps,
    LowLane, // The bytes in the lane that `y` supplies
    Palignr,
    Blendps,
    Pblendw,
    Insertps,
    HalveDwords, // The offset in bytes of the word that each dword supplies
  };
  Kind kind = Source;
  std::uint8_t immediate = 0;
  Picks picks{}; // With `x` as source 0 and `y` as source 1.

  Step() = default;
  explicit Step(Kind kind, unsigned immediate = 0);
  Step(Kind kind, const Picks& picks) : kind(kind), picks(picks) {}

  bool is_leaf() const { return kind <= Zero; }
  bool is_unary() const { return kind >= Fold && kind <= Pshufb; }
  bool overwrites_first() const { return kind != Fold && (kind < Extend || kind > Pshufhw); }
  /// Whether its last operand may be in memory.
  bool reads_memory() const { return kind != Movhlps && kind != Insertps && (kind != LowLane || immediate == 8); }
  unsigned cost(bool has_one_operand) const;

  /// What the result holds, given what the operands do. A byte that is no copy of another is open.
  Picks apply(const Picks& x, const Picks& y) const;
};

} // namespace egc::x86
