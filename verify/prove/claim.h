#pragma once

#include "rules/library.h"

#include <llvm/ADT/SmallVector.h>

#include <map>

namespace egc::prove {

using TermId = std::uint32_t;

/// Accesses stay this many bytes clear of the top of their address space, so none wraps, even when it is widened to
/// its alignment or joined to its neighbour.
constexpr unsigned reserved_top_bytes = 64;

/// One primitive or leaf. Its sizes index the statics of its claim.
struct Term {
  enum Kind : std::uint8_t {
    Input,
    Literal,   // <N, Width, Value>
    KnownZero, // Of its operand, an input.
    KnownOne,
    Apply,
  };
  Kind kind = Apply;
  Primitive code = Constant;
  StaticId bits = 0;
  std::array<StaticId, 4> parameters{};
  llvm::SmallVector<TermId, 4> operands;
  bool is_chosen = false; // The proof may pick the bits that it leaves open.
  std::string name;       // Of an input.

  bool is(Primitive primitive) const { return kind == Apply && code == primitive; }
  bool is_known_bits() const { return kind == KnownZero || kind == KnownOne; }
  bool leaves_bits_open() const { return is(Undef) || is(AnyExt); }
  bool is_access() const { return kind == Apply && describe(code).shape == Shape::Access; }
  bool may_make_nan() const { return makes_nan(code); }
  bool divides() const { return code >= UDiv && code <= SRem; }
  bool multiplies_or_divides() const { return code == Mul || divides(); }
  bool is_state() const { return bits == 0; }
};

/// That two expressions are equal at every value of some static variables. It holds all that its truth depends on:
/// operations and instructions are replaced by their meanings.
struct Claim {
  struct Variable {
    std::string name;
    std::vector<Interval> values;
  };
  /// Something to prove, and what to say if it is false.
  struct Demand {
    std::uint32_t condition;
    std::string fault;
  };

  std::vector<Variable> variables;
  std::vector<Static> statics;        // Operands come first, and the first is the literal 0.
  std::vector<StaticId> restrictions; // Values of the variables that break one cannot occur.
  std::vector<Demand> typing;         // On statics.

  std::vector<Term> terms; // Operands come first.
  TermId pattern = 0, replacement = 0;
  bool refines = false; // The replacement need not be able to give every NaN that the pattern can.
  bool is_assumed = false;
  std::vector<TermId> guards;                       // Assumed to be all ones.
  std::vector<Demand> preconditions;                // On terms, which must be all ones.
  std::vector<TermId> given_accesses, new_accesses; // The pattern's, and those that only the replacement has.

  // For showing a counterexample: where the rule's static variables and expressions went.
  std::vector<StaticId> rule_statics;
  std::map<ExprId, TermId> pattern_terms, other_terms;

  /// Adds the guard that some bits of a term are a number, sign-extended.
  void assume_bits(TermId term, unsigned offset, unsigned size, std::int64_t value);
  /// Whether only the types are left to prove.
  bool is_identity() const { return pattern == replacement && preconditions.empty() && new_accesses.empty(); }
  bool has(bool (Term::*test)() const) const;
  bool has(Primitive primitive) const;
  bool has_memory() const { return has(&Term::is_state); }
  bool has_choices() const;
  /// Whether the replacement is a memory state that follows a store.
  bool keeps(TermId store) const;
  /// Equal for claims that differ only in names.
  std::string fingerprint() const;
};

/// These throw an Error for a declaration that cannot be stated as a claim.
Claim rule_claim(const Library& library, const Rule& rule);
/// That one result of an operation is the same with its first two operands swapped.
Claim commutativity_claim(const Library& library, Opcode operation, unsigned result);

} // namespace egc::prove
