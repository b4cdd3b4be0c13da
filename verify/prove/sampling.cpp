#include "verify/prove/sampling.h"

#include "verify/prove/evaluation.h"
#include "verify/run/random.h"

namespace egc::prove {

using llvm::APInt;

namespace {

/// Takes all junk, and so all inputs, from the bits of one number.
struct CountingDomain : ConcreteDomain {
  std::uint64_t source = 0;
  unsigned used = 0;

  APInt junk(unsigned bits) {
    const APInt value = APInt(64, used < 64 ? source >> used : 0).zextOrTrunc(bits);
    used += bits;
    return value;
  }
};

/// Draws the numbers that guards tend to ask for: all ones, small ones, and those near the value's size.
struct GuessingDomain : ConcreteDomain {
  std::minstd_rand random;

  APInt junk(unsigned bits) {
    const unsigned kind = random() % 3, small = random() % 4;
    return kind == 0 ? APInt::getAllOnes(bits) : APInt(64, kind == 1 ? small : bits + small - 1).zextOrTrunc(bits);
  }
};

struct SamplingDomain : ConcreteDomain {
  run::Random random{1};
  bool reads_floats = false;

  APInt junk(unsigned bits) {
    if (reads_floats && (bits == 16 || bits == 32 || bits == 64) && random.percent(75)) return random.edge_float(bits);
    return random.percent(50) ? random.edge(bits) : random.bits(bits).lshr(random.percent(50) ? random.below(bits) : 0);
  }
};

bool passes_guards(const Claim& claim, auto& value) {
  return llvm::all_of(claim.guards, [&](TermId guard) { return value(guard).isAllOnes(); });
}

/// Whether two results are the same, but for which quiet NaN they are.
bool agree(const APInt& a, const APInt& b, bool are_floats) {
  if (a == b || !are_floats) return a == b;
  const APInt nan = FloatFormat(a.getBitWidth()).quiet_nan();
  return nan.isSubsetOf(a) && nan.isSubsetOf(b);
}

} // namespace

std::optional<Verdict> run_every_input(const Claim& claim, const Instance& instance) {
  constexpr unsigned most_bits = 20;
  if (claim.has_memory() || claim.has_choices() || claim.has(FEstimate)) return std::nullopt;
  for (std::uint64_t input = 0;; ++input) {
    CountingDomain domain{.source = input};
    Evaluation value(domain, claim, instance);
    for (TermId id = 0; id < claim.terms.size(); ++id) value(id);
    if (domain.used > most_bits) return std::nullopt;
    if (input >> domain.used != 0) return Verdict{Status::Exhaustive};
    if (passes_guards(claim, value) && value(claim.pattern) != value(claim.replacement))
      return failure(sides_differ, {instance, values_of(claim, value)});
  }
}

std::vector<APInt> guess_passing_values(const Claim& claim, const Instance& instance) {
  constexpr unsigned guesses = 2000;
  if (claim.has_memory()) return {};
  GuessingDomain domain;
  for (unsigned i = 0; i < guesses; ++i) {
    Evaluation value(domain, claim, instance);
    value.witness = [&](TermId id) { return domain.junk(instance.terms[id].bits); };
    if (passes_guards(claim, value)) return values_of(claim, value);
  }
  return {};
}

Verdict test_instance(const Claim& claim, const Instance& instance) {
  constexpr unsigned samples = 3000;
  if (claim.has_memory()) return {Status::Failed, "a rule that accesses memory cannot be assumed"};
  const unsigned result_bits = instance.terms[claim.pattern].bits;
  const auto pattern = std::span(claim.terms).first(claim.pattern + 1);
  const bool has_floats = std::ranges::any_of(pattern, &Term::may_make_nan);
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
    if (!passes_guards(claim, plain)) continue;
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
