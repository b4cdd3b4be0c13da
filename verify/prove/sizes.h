#pragma once

#include "verify/prove/claim.h"
#include "verify/solver/polynomial.h"

#include <functional>
#include <set>

namespace egc::prove {

/// The value given to each variable of a claim, or none if a proof is to cover all its values.
using Assignment = std::vector<std::optional<std::int64_t>>;

/// A claim's statics, and bit positions computed from them, as unknown integers.
///
/// Sizes are products of lane counts and widths, on which Z3's own nonlinear arithmetic is unreliable. So products
/// are unknowns, and each comparison brings the one fact that it tends to need: a multiple of a width is zero, or at
/// least that width away from zero.
class SymbolicSizes {
public:
  using Size = solver::Polynomial;
  struct Division {
    Size quotient, remainder;
  };

  SymbolicSizes(z3::context& context, const Claim& claim, const Assignment& assignment);

  const Size& operator[](StaticId id);
  z3::expr holds(StaticId id);
  z3::expr less(const Size& a, const Size& b) { return difference(a, b) < 0; }
  z3::expr equal(const Size& a, const Size& b);
  z3::expr within(const Size& value, const Size& low, const Size& end) { return !less(value, low) && less(value, end); }
  /// Rounds down. It says nothing unless the divisor is positive.
  Division divide(const Size& dividend, const Size& divisor);
  Size choose(const z3::expr& condition, const Size& a, const Size& b);
  Size unknown() { return linear_.fresh_atom(); }
  z3::expr term(const Size& size) { return linear_(size); }
  /// Gives `at(2^k)` where the static is 2^k.
  Size by_power_of_two(StaticId id, const std::function<Size(std::int64_t)>& at);

  /// Adds the order of products that share a factor, which is worth its cost only for checking types.
  void order_products();
  /// The restrictions, and what is true of the terms made so far.
  z3::expr facts();

  /// The variable whose value would most simplify what has been asked, if any would.
  std::optional<unsigned> obstacle() const;
  std::vector<std::int64_t> variables_in(const z3::model& model);

private:
  Size compute(StaticId id);
  std::optional<Size> compute_bitwise(const Static& expr);
  Size by_magnitude(StaticId id, const std::function<Size(std::int64_t)>& at);
  std::optional<Interval> compute_range(const Static& expr) const;
  z3::expr difference(const Size& a, const Size& b);
  void add_sign_facts(const Size& polynomial);
  Size with_divisions_undone(Size polynomial) const;
  void note_obstacles(StaticId id);

  const Claim& claim_;
  solver::Linearizer linear_;
  std::vector<Size> variables_;
  std::vector<std::optional<Interval>> ranges_; // Of each static; none if it might overflow.
  std::vector<std::optional<Size>> statics_;
  std::map<std::pair<Size, Size>, Division> divisions_;
  std::map<solver::Atom, Size> divided_; // Atoms as quotient * divisor + remainder.
  std::set<Size> compared_;
  std::set<std::pair<solver::Atom, Size>> explained_; // Products whose sign facts have been added.
  std::set<unsigned> obstacles_;
};

} // namespace egc::prove
