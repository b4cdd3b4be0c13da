#include "verify/prove/instance_proof.h"

#include "verify/prove/concrete_runs.h"
#include "verify/prove/evaluation.h"
#include "verify/prove/integer_proof.h"
#include "verify/prove/nans.h"
#include "verify/prove/sampling.h"
#include "verify/solver/domain.h"
#include "verify/solver/products.h"

namespace egc::prove {

using llvm::APInt;
using solver::Formula;

namespace {

constexpr unsigned runs_before_solver = 50, runs_without_solver = 500, runs_after_solver = 20'000;
constexpr std::int64_t widest_product = 512; // The solver's circuit grows with the square of this.

bool is_too_wide(const Claim& claim, const Instance& instance) {
  for (const auto [term, sizes] : llvm::zip(claim.terms, instance.terms))
    if (term.multiplies_or_divides() && sizes.parameters[1] > widest_product) return true;
  return false;
}

/// An instance as bit-vector formulas.
class BitVectorProof {
public:
  BitVectorProof(z3::context& context, const Claim& claim, const Instance& instance, unsigned budget,
                 solver::Floats::Detail detail = solver::Floats::Exact)
      : context_(context), claim_(claim), instance_(instance), budget_(budget),
        is_exact_(detail == solver::Floats::Exact), domain_(context, detail), value_(domain_, claim, instance),
        payloads_(context, claim, instance), choices_(context), given_(context.bool_val(true)) {
    value_.witness = [this](TermId id) {
      choices_.push_back(domain_.junk(instance_.terms[id].bits));
      return Formula(choices_.back());
    };
    value_.payload = [this](TermId id) {
      return shows_payload(claim_, id) ? std::optional(payloads_.of(id)) : std::nullopt;
    };
    for (const TermId guard : claim.guards) given_ = given_ && value_(guard) == value_.all_ones(guard);
    for (const TermId access : claim.given_accesses) given_ = given_ && is_aligned(access) && stays_below_top(access);
  }

  z3::check_result check_guards() const { return solver::solve(given_, domain_.theory(), budget_).result; }

  std::vector<APInt> passing_values(unsigned budget) {
    if (std::vector<APInt> guessed = guess_passing_values(claim_, instance_); !guessed.empty()) return guessed;
    const solver::Answer answer = solver::solve(given_, domain_.theory(), budget);
    return answer.model ? counterexample(*answer.model).values : std::vector<APInt>();
  }

  /// Starts from inputs that pass the guards.
  std::optional<Verdict> search(unsigned runs) {
    return may_run_ ? refute_by_running(runs, passing_values(budget_ / 50 + 1)) : std::nullopt;
  }

  Verdict prove() {
    for (const auto& [condition, fault] : claim_.preconditions)
      if (auto failure = check(value_(condition) == value_.all_ones(condition), fault)) return *failure;
    for (const TermId access : claim_.new_accesses)
      if (auto failure = check_access(access)) return *failure;
    if (!claim_.terms[claim_.pattern].is_state()) return prove_equal(values_agree(), sides_differ);

    const Formula before = value_(claim_.pattern), after = value_(claim_.replacement);
    if (!domain_.same_origin(before, after)) return always("the two sides start from different memory states");
    z3::expr_vector no_others(context_), same_contents(context_);
    for (const Formula& state : {before, after}) {
      for (const solver::Address& address : domain_.written_bytes(state)) {
        no_others.push_back((domain_.written_bits(after, address) & ~domain_.written_bits(before, address)) == 0);
        same_contents.push_back(domain_.read_byte(before, address) == domain_.read_byte(after, address));
      }
    }
    if (auto failure = check(z3::mk_and(no_others), "the replacement writes other bytes")) return *failure;
    return prove_equal(z3::mk_and(same_contents), "the two sides store different contents");
  }

private:
  z3::expr values_agree() {
    const Formula pattern = value_(claim_.pattern), replacement = value_(claim_.replacement);
    if (payloads_.empty()) return pattern == replacement;
    const z3::expr is_allowed = payloads_.can_equal(claim_.pattern, pattern, claim_.replacement, replacement);
    if (claim_.refines || !choices_.empty()) return is_allowed;
    return is_allowed && payloads_.can_equal(claim_.replacement, replacement, claim_.pattern, pattern);
  }

  Access access_of(TermId id) const { return Access(instance_.operation(claim_, id)); }
  Formula address_of(TermId id) { return value_(claim_.terms[id].operands[1]); }

  z3::expr is_aligned(TermId id) { return (address_of(id) & int(access_of(id).alignment - 1)) == 0; }
  z3::expr stays_below_top(TermId id) {
    return z3::ule(address_of(id), -int(access_of(id).bits / 8 + reserved_top_bytes));
  }

  z3::expr reads_only_given_bytes(TermId id) {
    z3::expr_vector bytes(context_);
    for (unsigned byte = 0; byte < access_of(id).bits / 8; ++byte) {
      z3::expr_vector places(context_);
      for (const TermId given : claim_.given_accesses) {
        const int reach = llvm::alignTo(access_of(given).bits / 8, access_of(given).alignment);
        if (claim_.terms[given].is(Load))
          places.push_back(z3::ult(address_of(id) - address_of(given) + int(byte), reach));
      }
      bytes.push_back(z3::mk_or(places));
    }
    return z3::mk_and(bytes);
  }

  bool lies_within(TermId id, TermId given) {
    return z3::eq(address_of(id), address_of(given)) && access_of(id).bits <= access_of(given).bits &&
           access_of(id).alignment <= access_of(given).alignment &&
           (!claim_.terms[id].is(Load) || claim_.terms[given].is(Load));
  }

  std::optional<Verdict> check_access(TermId id) {
    if (!claim_.terms[id].is(Load) && !claim_.keeps(id))
      return always("the replacement has a store that nothing follows");
    if (llvm::any_of(claim_.given_accesses, [&](TermId given) { return lies_within(id, given); })) return std::nullopt;
    if (auto failure = check(is_aligned(id), "an access of the replacement may be misaligned")) return failure;
    if (claim_.terms[id].is(Load))
      if (auto failure = check(reads_only_given_bytes(id), "the replacement reads outside the pattern's loads"))
        return failure;
    return check(stays_below_top(id), "an access of the replacement may wrap around the address space");
  }

  Verdict failure(std::string_view fault) const { return prove::failure(fault, {instance_}); }

  Evidence counterexample(const z3::model& model) {
    Evidence found{instance_, values_of(claim_, [&](TermId id) { return solver::value_of(model, value_(id)); })};
    for (const TermId access : llvm::concat<const TermId>(claim_.given_accesses, claim_.new_accesses)) {
      TermId origin = access;
      while (claim_.terms[origin].kind != Term::Input) origin = claim_.terms[origin].operands[0];
      const solver::Address start(address_of(access), access_of(access).space);
      for (unsigned i = 0; i < access_of(access).bits / 8; ++i)
        found.memories[origin][solver::value_of(model, start.plus(i).pointer()).getZExtValue()] =
            solver::value_of(model, domain_.read_byte(value_(origin), start.plus(i))).getZExtValue();
    }
    return found;
  }

  /// A fault that no input is needed for still gets one, so that it is not taken for the solver's giving up.
  Verdict always(std::string_view fault) {
    const solver::Answer answer = refute(context_.bool_val(false));
    return answer.model ? verdict(answer, fault) : failure(fault);
  }

  Verdict verdict(const solver::Answer& answer, std::string_view fault) {
    if (answer.impossible()) return {};
    if (!answer.model)
      return search(runs_after_solver).value_or(failure(fmt::format("Z3 ran out of budget on whether {}", fault)));
    const Verdict refutation = prove::failure(fault, counterexample(*answer.model));
    // The solver knows little of some operations, so a run may give a truer counterexample.
    if (!may_run_ || is_repeatable(claim_, *refutation.evidence)) return refutation;
    return search(runs_after_solver).value_or(refutation);
  }

  /// A run cannot try all of a refinement's choices, nor name every fault. There the solver judges the same inputs.
  std::optional<Verdict> refute_by_running(unsigned count, std::vector<APInt> passing = {}) {
    const bool is_plain = !claim_.has_choices() && !claim_.has_memory();
    run::Random random(1);
    ConcreteRuns runs(claim_, instance_, random, std::move(passing));
    for (unsigned i = 0, false_alarms = 0; may_run_ && i < count && false_alarms < 4; ++i) {
      if (runs.next() != ConcreteRuns::Result::Differ) continue;
      const std::vector<APInt>& values = runs.evidence().values;
      if (is_plain && values[claim_.pattern] != values[claim_.replacement])
        return prove::failure(sides_differ, runs.evidence());
      BitVectorProof narrowed(context_, claim_, instance_, budget_);
      narrowed.keep_to(values);
      if (Verdict verdict = narrowed.prove(); is_refutation(verdict)) {
        // The solver knows little of some operations, such as `frem`, so the run's values are the true ones.
        const bool is_shown_by_run = verdict.reason == sides_differ && !claim_.has_memory();
        return is_shown_by_run ? prove::failure(sides_differ, runs.evidence()) : verdict;
      }
      ++false_alarms;
    }
    return std::nullopt;
  }

  void keep_to(std::span<const APInt> values) {
    may_run_ = false;
    for (const auto [id, term] : llvm::enumerate(claim_.terms))
      if (term.kind == Term::Input && !term.is_state()) given_ = given_ && value_(id) == domain_.constant(values[id]);
  }

  solver::Answer refute(const z3::expr& goal) const {
    return solver::solve(is_exact_ ? given_ && !goal : given_ && domain_.facts() && !goal, domain_.theory(), budget_);
  }

  std::optional<Verdict> check(const z3::expr& goal, std::string_view fault) {
    if (solver::is_evident(goal)) return std::nullopt;
    Verdict result = verdict(refute(goal), fault);
    return result.status == Status::Failed ? std::optional(result) : std::nullopt;
  }

  /// The goal with each open choice made from one value, cut or padded to its size.
  z3::expr choosing(Formula goal, const z3::expr& witness) const {
    z3::expr_vector values(context_);
    const unsigned available = witness.get_sort().bv_size();
    for (const z3::expr choice : choices_) {
      const unsigned bits = choice.get_sort().bv_size();
      values.push_back(bits <= available ? witness.extract(bits - 1, 0) : z3::sext(witness, bits - available));
    }
    return goal.substitute(choices_, values);
  }

  /// The goal for some value of the choices, if there are few enough to list.
  std::optional<Formula> for_some_choice(Formula goal) const {
    constexpr unsigned most_choices = 4;
    if (choices_.size() > most_choices) return std::nullopt;
    for (const z3::expr choice : choices_) {
      if (solver::size_of(choice) > 2) return std::nullopt;
      z3::expr_vector cases(context_);
      for (unsigned value = 0; value < 1U << solver::size_of(choice); ++value) {
        z3::expr_vector from(context_), to(context_);
        from.push_back(choice);
        to.push_back(context_.bv_val(value, solver::size_of(choice)));
        cases.push_back(goal.substitute(from, to));
      }
      goal = z3::mk_or(cases);
    }
    return goal;
  }

  /// Likely choices, best first: the replacement, constants, and what undoes an operation with an input.
  std::vector<Formula> witnesses() {
    std::vector<Formula> list{context_.bv_val(0, 1), context_.bv_val(1, 1)};
    if (claim_.terms[claim_.replacement].is_state()) return list;
    const Formula result = value_(claim_.replacement);
    list.insert(list.begin(), result);
    for (TermId id = 0; id < claim_.terms.size(); ++id) {
      if (claim_.terms[id].kind != Term::Input || claim_.terms[id].is_state()) continue;
      const Formula input = value_(id);
      list.push_back(input);
      if (z3::eq(input.get_sort(), result.get_sort()))
        list.insert(list.end(), {result - input, result + input, input - result, result ^ input});
    }
    return list;
  }

  /// Where each byte of a value is looked up in a table, the solver is far quicker on one byte at a time, with only
  /// its own lane of each guard.
  bool holds_byte_by_byte() {
    const unsigned bytes = instance_.terms[claim_.pattern].bits / 8;
    const auto is_lookup = [&](const Term& term) { return term.is(LShr) && claim_.terms[term.operands[1]].is(Shl); };
    if (bytes < 16 || instance_.terms[claim_.pattern].bits % 8 != 0 || llvm::count_if(claim_.terms, is_lookup) < bytes)
      return false;
    const Formula pattern = value_(claim_.pattern), replacement = value_(claim_.replacement);
    for (unsigned i = 0; i < bytes; ++i) {
      Formula wrong = choosing(pattern.extract(8 * i + 7, 8 * i) != replacement.extract(8 * i + 7, 8 * i), replacement);
      for (const TermId guard : claim_.guards)
        wrong = wrong && (instance_.terms[guard].bits == bytes ? value_(guard).extract(i, i) == 1
                                                               : value_(guard) == value_.all_ones(guard));
      if (!solver::solve(wrong, domain_.theory(), budget_).impossible()) return false;
    }
    return true;
  }

  Verdict prove_equal(const z3::expr& equal, std::string_view fault) {
    const std::optional<Formula> whole_goal = for_some_choice(equal);
    std::vector<Formula> goals;
    if (whole_goal)
      goals.push_back(*whole_goal);
    else
      for (const Formula& witness : witnesses()) goals.emplace_back(choosing(equal, witness));
    if (std::ranges::any_of(goals, solver::is_evident) || holds_byte_by_byte()) return {};
    const auto holds_over_integers = [&] {
      return proves_over_integers(context_, claim_, instance_, budget_ / 50 + 1);
    };
    // Opaque products leave a divider's circuit, which would only use up their budget.
    const bool divides = claim_.has(&Term::divides);
    if (divides && holds_over_integers()) return {};
    if (const auto opaque = solver::with_opaque_products(given_ && !goals[0]))
      if (solver::solve(*opaque, domain_.theory(), budget_ / 50 + 1).impossible()) return {};
    if (!divides && holds_over_integers()) return {};
    // The solver may be far slower than chance to find inputs for these.
    if (claim_.has(&Term::multiplies_or_divides) || claim_.has(&Term::may_make_nan))
      if (auto refuted = refute_by_running(runs_before_solver)) return *refuted;
    const solver::Answer answer = refute(goals[0]);
    if (!is_exact_) return answer.impossible() ? Verdict() : failure(fault);
    if (answer.model && !whole_goal)
      return verdict(solver::solve(given_ && z3::forall(choices_, !equal), solver::Theory::Any, budget_), fault);
    if (answer.result == z3::unknown && payloads_.empty())
      if (auto by_running = run_every_input(claim_, instance_)) return *by_running;
    return verdict(answer, fault);
  }

  z3::context& context_;
  const Claim& claim_;
  const Instance& instance_;
  unsigned budget_;
  bool is_exact_, may_run_ = is_exact_;
  solver::BitVectorDomain domain_;
  Evaluation<solver::BitVectorDomain> value_;
  NanPayloads payloads_;
  z3::expr_vector choices_;
  Formula given_;
};

} // namespace

Verdict prove_instance(z3::context& context, const Claim& claim, const Instance& instance, unsigned budget) {
  if (is_too_wide(claim, instance))
    return failure(fmt::format("it multiplies or divides more than {} bits", widest_product), {instance});
  const bool rounds = claim.has(&Term::may_make_nan) || claim.has(UIToFP) || claim.has(SIToFP);
  const bool multiplies =
      std::ranges::any_of(claim.terms, [](const Term& term) { return term.code >= FMul && term.code <= FSqrt; });
  const bool only_converts = !rounds && (claim.has(FPToUISat) || claim.has(FPToSISat));
  Verdict worst{Status::Vacuous};
  for (const Instance& one : instance.in_each_mode(claim)) {
    auto holds = [&](solver::Floats::Detail detail, unsigned share) {
      return BitVectorProof(context, claim, one, share, detail).prove().status == Status::Proved;
    };
    Verdict verdict;
    if (claim.is_assumed)
      verdict = test_instance(claim, one);
    else if (!(only_converts && holds(solver::Floats::Clamps, budget / 200 + 1)) &&
             !(rounds && holds(solver::Floats::Opaque, budget / 4 + 1)) &&
             !(multiplies && holds(solver::Floats::Sums, budget)))
      verdict = BitVectorProof(context, claim, one, budget).prove();
    if (verdict.status == Status::Failed) return verdict;
    worst.status = std::max(worst.status, verdict.status);
  }
  return worst;
}

std::optional<Verdict> refute_by_running(z3::context& context, const Claim& claim, const Instance& instance,
                                         unsigned budget) {
  if (is_too_wide(claim, instance)) return std::nullopt;
  for (const Instance& one : instance.in_each_mode(claim))
    if (auto refutation = BitVectorProof(context, claim, one, budget).search(runs_without_solver)) return refutation;
  return std::nullopt;
}

z3::check_result check_guards(z3::context& context, const Claim& claim, const Instance& instance, unsigned budget) {
  z3::check_result result = z3::unsat;
  for (const Instance& one : instance.in_each_mode(claim)) {
    if (!guess_passing_values(claim, one).empty()) return z3::sat;
    const z3::check_result here = BitVectorProof(context, claim, one, budget).check_guards();
    if (here == z3::sat) return here;
    if (here == z3::unknown) result = here;
  }
  return result;
}

std::vector<APInt> passing_values(z3::context& context, const Claim& claim, const Instance& instance, unsigned budget) {
  return BitVectorProof(context, claim, instance, budget).passing_values(budget);
}

} // namespace egc::prove
