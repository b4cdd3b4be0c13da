#include "verify/prove/integer_proof.h"

#include "verify/prove/evaluation.h"
#include "verify/solver/integer_domain.h"

#include <bit>

namespace egc::prove {

using llvm::APInt;
using solver::Formula;

namespace {

/// Integers are the only hope for a wide product, and quicker for sums and comparisons alone.
bool suits_integers(const Claim& claim, const Instance& instance) {
  constexpr unsigned few_bits = 16; // So few inputs are no trouble to a SAT solver.
  const auto is_mask = [&](const Term& term) {
    return term.code == URem && claim.terms[term.operands[1]].kind == Term::Literal &&
           std::has_single_bit(std::uint64_t(instance.terms[term.operands[1]].parameters[2]));
  };
  unsigned input_bits = 0;
  bool multiplies = false, compares = false, is_plain = true;
  for (TermId id = 0; id < claim.terms.size(); ++id) {
    const Term& term = claim.terms[id];
    const Shape shape = describe(term.code).shape;
    const bool accesses_memory = term.is(Load) || (term.is_state() && term.kind != Term::Input);
    if (accesses_memory || term.is(Ctpop) || (term.code >= UIToFP && term.code <= FEstimate)) return false;
    multiplies |= term.multiplies_or_divides() && !is_mask(term);
    if (term.kind == Term::Input) input_bits += instance.terms[id].bits;
    compares |= term.code >= Ult && term.code <= Sle;
    const bool shifts_by_variable =
        term.code >= Shl && term.code <= AShr && claim.terms[term.operands[1]].kind != Term::Literal;
    const bool is_vector = (shape == Shape::Binary || shape == Shape::Compare) && instance.terms[id].parameters[0] > 1;
    is_plain &= !shifts_by_variable && !is_vector && shape != Shape::Unary;
  }
  return input_bits > few_bits && (multiplies || (compares && is_plain));
}

} // namespace

bool proves_over_integers(z3::context& context, const Claim& claim, const Instance& instance, unsigned budget) {
  if (!suits_integers(claim, instance)) return false;
  solver::IntegerDomain domain(context);
  Evaluation value(domain, claim, instance);
  value.witness = [&](TermId id) {
    const unsigned bits = instance.terms[id].bits;
    return bits == instance.terms[claim.replacement].bits ? value(claim.replacement) : domain.constant(APInt(bits, 0));
  };
  Formula wrong = !domain.equal(value(claim.pattern), value(claim.replacement));
  for (const TermId guard : claim.guards) wrong = wrong && domain.equal(value(guard), value.all_ones(guard));
  domain.relate_quotients();
  auto is_refuted = [&] {
    return solver::solve(wrong && domain.facts(), solver::Theory::Integers, budget).impossible();
  };
  return is_refuted() || (domain.relate_signed_products() && is_refuted());
}

} // namespace egc::prove
