#include "verify/solver/products.h"

#include <algorithm>
#include <set>
#include <vector>

namespace egc::solver {

namespace {

z3::expr_vector find_products(const z3::expr& formula) {
  z3::expr_vector products(formula.ctx());
  std::set<unsigned> seen;
  for (std::vector<Formula> work{formula}; !work.empty();) {
    const Formula term = work.back();
    work.pop_back();
    if (!term.is_app() || !seen.insert(term.id()).second) continue;
    for (unsigned i = 0; i < term.num_args(); ++i) work.emplace_back(term.arg(i));
    if (term.decl().decl_kind() == Z3_OP_BMUL && term.num_args() == 2 && !term.arg(0).simplify().is_numeral() &&
        !term.arg(1).simplify().is_numeral())
      products.push_back(term);
  }
  return products;
}

/// The low bits of a product depend only on those of its factors.
z3::expr agreement(const z3::expr& first, const z3::expr& second) {
  const unsigned top = std::min(size_of(first), size_of(second)) - 1;
  auto same = [&](const z3::expr& a, const z3::expr& b) { return a.extract(top, 0) == b.extract(top, 0); };
  auto same_factors = [&](unsigned i) {
    return same(first.arg(0), second.arg(i)) && same(first.arg(1), second.arg(1 - i));
  };
  return z3::implies(same_factors(0) || same_factors(1), same(first, second));
}

} // namespace

std::optional<Formula> with_opaque_products(const z3::expr& formula) {
  const z3::expr_vector products = find_products(formula);
  if (products.empty()) return std::nullopt;
  z3::expr_vector facts(formula.ctx()), unknowns(formula.ctx());
  for (const z3::expr product : products) {
    for (unsigned i = 0; i < 2; ++i) {
      const z3::expr factor = product.arg(i), rest = product.arg(1 - i);
      facts.push_back(product ==
                      z3::ite(factor == 0, factor, z3::ite(factor == 1, rest, z3::ite(factor == -1, -rest, product))));
    }
    for (int other = 0; other < int(unknowns.size()); ++other) facts.push_back(agreement(product, products[other]));
    unknowns.push_back(fresh_constant(product.get_sort()));
  }
  return Formula((formula && z3::mk_and(facts)).substitute(products, unknowns));
}

} // namespace egc::solver
