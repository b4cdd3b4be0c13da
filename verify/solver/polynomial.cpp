#include "verify/solver/polynomial.h"

#include <llvm/Support/ScopedPrinter.h>

#include <algorithm>

namespace egc::solver {

Integer power_of_two(unsigned exponent) {
  return Integer(llvm::APInt::getOneBitSet(exponent + 2, exponent));
}

void Polynomial::add(const Integer& coefficient, const Monomial& monomial) {
  if ((terms[monomial] += coefficient) == 0) terms.erase(monomial);
}

std::optional<Integer> Polynomial::constant() const {
  if (terms.empty()) return Integer(0);
  return terms.rbegin()->first.empty() ? std::optional(terms.begin()->second) : std::nullopt;
}

std::optional<Atom> Polynomial::lone_atom() const {
  if (terms.size() != 1) return std::nullopt;
  const auto& [monomial, coefficient] = *terms.begin();
  return monomial.size() == 1 && coefficient == 1 ? std::optional(monomial[0]) : std::nullopt;
}

Polynomial Polynomial::multiples_of(const Polynomial& divisor) const {
  Polynomial quotient;
  if (divisor.terms.empty()) return quotient;
  const auto& [factors, scale] = *divisor.terms.rbegin();
  for (const auto& [monomial, coefficient] : terms) {
    if (coefficient % scale != 0 || !std::ranges::includes(monomial, factors)) continue;
    Monomial rest;
    std::ranges::set_difference(monomial, factors, std::back_inserter(rest));
    quotient.add(coefficient / scale, rest);
  }
  return quotient;
}

Polynomial operator+(Polynomial a, const Polynomial& b) {
  for (const auto& [monomial, coefficient] : b.terms) a.add(coefficient, monomial);
  return a;
}

Polynomial operator-(Polynomial a, const Polynomial& b) {
  for (const auto& [monomial, coefficient] : b.terms) a.add(-coefficient, monomial);
  return a;
}

Polynomial operator*(const Polynomial& a, const Polynomial& b) {
  Polynomial result;
  for (const auto& [left, left_coefficient] : a.terms) {
    for (const auto& [right, right_coefficient] : b.terms) {
      Monomial both;
      std::ranges::merge(left, right, std::back_inserter(both));
      result.add(left_coefficient * right_coefficient, both);
    }
  }
  return result;
}

Polynomial Linearizer::atom(const z3::expr& integer) {
  const auto [entry, is_new] = atom_of_term_.try_emplace(integer.id(), atoms_.size());
  if (is_new) atoms_.emplace_back(integer);
  return {Integer(1), {entry->second}};
}

Polynomial Linearizer::indicator(const z3::expr& condition) {
  if (condition.is_true() || condition.is_false()) return condition.is_true() ? 1 : 0;
  Polynomial result = atom(z3::ite(condition, context.int_val(1), context.int_val(0)));
  conditions_.try_emplace(*result.lone_atom(), condition);
  return result;
}

z3::expr Linearizer::number(const Integer& value) const {
  return context.int_val(llvm::to_string(value).c_str());
}

z3::expr Linearizer::product(const Monomial& monomial) {
  if (monomial.size() == 1) return atoms_[monomial[0]];
  const auto indicator = std::ranges::find_if(monomial, [&](Atom atom) { return is_indicator(atom); });
  if (indicator != monomial.end()) {
    Monomial rest = monomial;
    rest.erase(rest.begin() + (indicator - monomial.begin()));
    return z3::ite(conditions_.at(*indicator), product(rest), context.int_val(0));
  }
  if (!products_.contains(monomial)) products_.emplace(monomial, fresh_constant(context.int_sort()));
  return products_.at(monomial);
}

z3::expr Linearizer::operator()(const Polynomial& polynomial) {
  z3::expr_vector parts(context);
  for (const auto& [monomial, coefficient] : polynomial.terms) {
    if (monomial.empty())
      parts.push_back(number(coefficient));
    else
      parts.push_back(coefficient == 1 ? product(monomial) : number(coefficient) * product(monomial));
  }
  return parts.empty() ? context.int_val(0) : parts.size() == 1 ? parts[0] : z3::sum(parts);
}

std::vector<Monomial> Linearizer::products() const {
  std::vector<Monomial> result;
  for (const auto& entry : products_) result.push_back(entry.first);
  return result;
}

} // namespace egc::solver
