#pragma once

#include "verify/prove/sizes.h"

namespace egc::prove {

/// A claim's terms as functions from a position to the bit there, at sizes that stay unknown.
///
/// Only the operations that move bits, and logic, are modelled. All that is known of the others is that they work
/// lane by lane, and that equal operands give equal results. So this can prove a claim but not refute one.
class BitFunctions {
public:
  using Size = SymbolicSizes::Size;

  BitFunctions(z3::context& context, const Claim& claim, SymbolicSizes& sizes);

  /// That both sides have the same bit at a position, for some choice of the bits that may be chosen.
  /// The position of a memory state's bit is eight times an address, plus up to seven.
  z3::expr sides_agree(const Size& position);
  z3::expr bit(TermId id, const Size& position) { return bit(id, position, false); }
  /// Whether the stores that lead to a state write a bit.
  z3::expr is_written(TermId state, const Size& position);
  /// The address of an access, whose pointer size must be known.
  Size address(TermId access) { return number(claim_.terms[access].operands[1]); }

  /// What the guards and the operations say about the positions asked for so far.
  z3::expr facts();
  /// Whether the terms were too tangled to follow, so that nothing is proved.
  bool gave_up() const { return steps_ > step_limit; }

private:
  static constexpr unsigned step_limit = 4000;

  /// One bit of one lane of an operation that is not modelled.
  struct Application {
    TermId term;
    Size lane, offset;
    solver::Formula result;
  };
  using Applications = std::vector<Application>;
  struct Choice {
    solver::Formula bit;
    bool is_private; // No other position of the pattern depends on the same open bit.
  };

  z3::expr bit(TermId id, const Size& position, bool is_private);
  z3::expr lane_bit(TermId id, const Size& position, bool is_private);
  z3::expr literal_bit(const Term& literal, const Size& position);
  z3::expr shifted_bit(TermId id, const SymbolicSizes::Division& place, const Size& position);
  z3::expr open_bit(TermId id, const Size& position, bool is_private);
  z3::expr opaque_bit(TermId id, const SymbolicSizes::Division& place, const Size& position);
  z3::expr unknown_bit(TermId id, const Size& position);
  z3::expr store_hits(TermId store, const Size& position);
  SymbolicSizes::Division locate(const Size& position, StaticId lanes, const Size& width);
  Size number(TermId id);
  void relate(const Applications& left, const Applications& right);
  void assume_guard(TermId guard, const std::set<Size>& positions);

  z3::context& context_;
  const Claim& claim_;
  SymbolicSizes& sizes_;
  z3::sort integer_;
  z3::expr_vector facts_;
  Applications applications_; // Those met since they were last taken.
  std::map<TermId, Choice> choices_;
  std::map<TermId, Size> numbers_;
  std::set<Size> positions_; // At which inputs have been read.
  unsigned steps_ = 0;
};

} // namespace egc::prove
