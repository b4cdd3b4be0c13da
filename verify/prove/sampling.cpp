#include "verify/prove/sampling.h"

#include "core/concrete.h"
#include "verify/prove/evaluation.h"
#include "verify/prove/evidence.h"
#include "verify/run/random.h"

namespace egc::prove {

using llvm::APInt;

namespace {

constexpr unsigned samples = 3000;

struct SamplingDomain : ConcreteDomain {
  run::Random random{1};
  bool reads_floats = false;

  APInt junk(unsigned bits) {
    if (reads_floats && (bits == 16 || bits == 32 || bits == 64) && random.percent(75)) return random.edge_float(bits);
    return random.percent(50) ? random.edge(bits) : random.bits(bits).lshr(random.percent(50) ? random.below(bits) : 0);
  }
};

/// Whether two results are the same, but for which quiet NaN they are.
bool agree(const APInt& a, const APInt& b, bool are_floats) {
  if (a == b || !are_floats) return a == b;
  const APInt nan = FloatFormat(a.getBitWidth()).quiet_nan();
  return nan.isSubsetOf(a) && nan.isSubsetOf(b);
}

} // namespace

Verdict test_instance(const Claim& claim, const Instance& instance) {
  if (claim.has_memory()) return {Status::Failed, "a rule that accesses memory cannot be assumed"};
  const unsigned result_bits = instance.terms[claim.pattern].bits;
  const auto pattern = std::span(claim.terms).first(claim.pattern + 1);
  const bool has_floats = llvm::any_of(pattern, [](const Term& term) { return makes_nan(term.code); });
  SamplingDomain domain;
  domain.reads_floats = has_floats;
  const bool are_floats = has_floats && result_bits >= 16 && result_bits <= 64;
  auto failure = [&](std::string_view fault, Evaluation<SamplingDomain>& value) {
    return prove::failure(fault, {instance, values_of(claim, value), {}, domain.estimates});
  };
  Status status = Status::Vacuous;
  for (unsigned i = 0; i < samples; ++i) {
    domain.estimates = std::array{Estimates::Down, Estimates::Up, Estimates::Mixed}[i % 3];
    Evaluation plain(domain, claim, instance);
    plain.witness = [&](TermId id) { return APInt::getZero(instance.terms[id].bits); };
    if (!llvm::all_of(claim.guards, [&](TermId guard) { return plain(guard).isAllOnes(); })) continue;
    status = Status::Assumed;
    for (const auto& [condition, fault] : claim.preconditions)
      if (!plain(condition).isAllOnes()) return failure(fault, plain);
    const APInt result = plain(claim.replacement), expected = plain(claim.pattern);
    auto allows = [&](const APInt& open_bits) {
      Evaluation chosen = plain.without_choices();
      chosen.witness = [&](TermId id) { return open_bits.zextOrTrunc(instance.terms[id].bits); };
      return chosen(claim.pattern) == result;
    };
    if (!agree(expected, result, are_floats) && !allows(result) && !allows(result ^ expected))
      return failure(sides_differ, plain);
  }
  return {status};
}

} // namespace egc::prove
