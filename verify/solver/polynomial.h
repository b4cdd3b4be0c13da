#pragma once

#include "verify/solver/solver.h"

#include <llvm/ADT/DynamicAPInt.h>

#include <map>
#include <vector>

namespace egc::solver {

using Integer = llvm::DynamicAPInt;

Integer power_of_two(unsigned exponent);

/// An unknown integer; see Linearizer.
using Atom = unsigned;
/// A product of atoms, sorted.
using Monomial = std::vector<Atom>;

/// A polynomial over the integers, multiplied out, so that equal ones compare equal.
struct Polynomial {
  std::map<Monomial, Integer> terms; // No coefficient is zero.

  Polynomial(std::int64_t constant = 0) : Polynomial(Integer(constant)) {}
  Polynomial(const Integer& coefficient, const Monomial& monomial = {}) { add(coefficient, monomial); }

  void add(const Integer& coefficient, const Monomial& monomial);
  std::optional<Integer> constant() const;
  /// The atom, if the polynomial is nothing else.
  std::optional<Atom> lone_atom() const;
  /// The sum of those terms that the divisor's last term divides, each divided by it.
  Polynomial multiples_of(const Polynomial& divisor) const;

  friend Polynomial operator+(Polynomial a, const Polynomial& b);
  friend Polynomial operator-(Polynomial a, const Polynomial& b);
  friend Polynomial operator*(const Polynomial& a, const Polynomial& b);
  bool operator==(const Polynomial& other) const { return terms == other.terms; }
  bool operator<(const Polynomial& other) const { return terms < other.terms; }
};

/// Turns polynomials into linear arithmetic, where each product of atoms is one more unknown. That forgets facts
/// but invents none, so what is impossible there is impossible. Users add the facts about products that they need.
class Linearizer {
public:
  explicit Linearizer(z3::context& context) : context(context), facts_(context) {}

  Polynomial atom(const z3::expr& integer);
  Polynomial fresh_atom() { return atom(fresh_constant(context.int_sort())); }
  /// 1 if the condition holds, else 0. Products with it are exact.
  Polynomial indicator(const z3::expr& condition);
  bool is_indicator(Atom atom) const { return conditions_.contains(atom); }

  z3::expr operator()(const Polynomial& polynomial);
  z3::expr number(const Integer& value) const;
  /// The products that have become unknowns.
  std::vector<Monomial> products() const;

  void assume(const z3::expr& fact) { facts_.push_back(fact); }
  z3::expr facts() const { return z3::mk_and(facts_); }

  z3::context& context;

private:
  z3::expr product(const Monomial& monomial);

  z3::expr_vector facts_;
  std::vector<Formula> atoms_;
  std::map<unsigned, Atom> atom_of_term_;
  std::map<Atom, Formula> conditions_;
  std::map<Monomial, Formula> products_;
};

} // namespace egc::solver
