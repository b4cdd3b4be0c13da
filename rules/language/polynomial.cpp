#include "rules/language/polynomial.h"

#include "core/error.h"
#include "rules/statics.h"

#include <map>

namespace egc::language {

namespace {

constexpr std::size_t max_products = 256;

using Factors = std::vector<Term>; // Sorted.

/// The coefficient, never 0, of each product.
struct Polynomial : std::map<Factors, std::int64_t> {
  void add(const Factors& factors, std::int64_t coefficient, std::int64_t scale = 1) {
    std::int64_t& sum = (*this)[factors];
    sum = apply_static(StaticKind::Add, sum, apply_static(StaticKind::Mul, coefficient, scale));
    if (sum == 0) erase(factors);
    if (size() > max_products) throw Error("a size here is a sum of more than {} products", max_products);
  }
};

Polynomial product(const Polynomial& left, const Polynomial& right) {
  Polynomial result;
  for (const auto& [a, x] : left) {
    for (const auto& [b, y] : right) {
      Factors factors;
      std::ranges::merge(a, b, std::back_inserter(factors));
      result.add(factors, x, y);
    }
  }
  return result;
}

/// Nothing unless the divisor is one product that divides each of the dividend's.
std::optional<Polynomial> exact_quotient(const Polynomial& dividend, const Polynomial& divisor) {
  if (divisor.size() != 1) return {};
  const auto& [common, scale] = *divisor.begin();
  Polynomial result;
  for (const auto& [factors, coefficient] : dividend) {
    if (apply_static(StaticKind::Rem, coefficient, scale) != 0 || !std::ranges::includes(factors, common)) return {};
    Factors rest;
    std::ranges::set_difference(factors, common, std::back_inserter(rest));
    result.add(rest, apply_static(StaticKind::Div, coefficient, scale));
  }
  return result;
}

Term to_term(Terms& terms, const Polynomial& polynomial) {
  Term sum = terms.literal(0);
  for (const bool subtract : {false, true}) {
    for (const auto& [factors, coefficient] : polynomial) {
      if ((coefficient < 0) != subtract) continue;
      Term term = terms.literal(apply_static(StaticKind::Mul, coefficient, subtract ? -1 : 1));
      for (const Term factor : factors) term = terms.make(StaticKind::Mul, term, factor);
      sum = terms.make(subtract ? StaticKind::Sub : StaticKind::Add, sum, term);
    }
  }
  return sum;
}

Polynomial expand(Terms& terms, Term term) {
  const Static node = terms[term];
  Polynomial result;
  if (node.a == no_term) {
    node.kind == StaticKind::Literal ? result.add({}, node.value) : result.add({term}, 1);
    return result;
  }
  result = expand(terms, node.a);
  const Polynomial right = node.b == no_term ? Polynomial() : expand(terms, node.b);
  if (node.kind == StaticKind::Add || node.kind == StaticKind::Sub) {
    for (const auto& [factors, coefficient] : right)
      result.add(factors, coefficient, node.kind == StaticKind::Add ? 1 : -1);
    return result;
  }
  if (node.kind == StaticKind::Mul) return product(result, right);
  if (node.kind == StaticKind::Div && terms.value(node.b))
    if (auto quotient = exact_quotient(result, right)) return *quotient;
  const Term a = to_term(terms, result), b = node.b == no_term ? no_term : to_term(terms, right);
  const Term atom = terms.make(node.kind, a, b, node.c == no_term ? no_term : normalize(terms, node.c));
  result.clear();
  terms.value(atom) ? result.add({}, *terms.value(atom)) : result.add({atom}, 1);
  return result;
}

} // namespace

Term normalize(Terms& terms, Term size) {
  return terms[size].a == no_term ? size : to_term(terms, expand(terms, size));
}

std::optional<Solution> solve_linear(Terms& terms, Term difference) {
  // hole * slope == rest
  Term hole = no_term;
  Polynomial slope, rest;
  auto is_open = [&](Term factor) { return terms.has(factor, Terms::Holes); };
  for (const auto& [factors, coefficient] : expand(terms, difference)) {
    const auto open = std::ranges::find_if(factors, is_open);
    if (open == factors.end()) {
      rest.add(factors, coefficient, -1);
      continue;
    }
    if (terms[*open].kind != hole_kind || (hole != no_term && hole != *open)) return {};
    hole = *open;
    Factors others = factors;
    if (std::erase_if(others, is_open) > 1) return {};
    slope.add(others, coefficient);
  }
  if (slope.empty()) return {};
  if (slope.begin()->second < 0) {
    const Polynomial minus_one = expand(terms, terms.literal(-1));
    slope = product(slope, minus_one);
    rest = product(rest, minus_one);
  }
  const auto exact = exact_quotient(rest, slope);
  const Term dividend = to_term(terms, exact ? *exact : rest);
  return Solution{std::uint32_t(terms[hole].value),
                  exact ? dividend : terms.make(StaticKind::Div, dividend, to_term(terms, slope))};
}

} // namespace egc::language
