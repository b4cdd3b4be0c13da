#include "verify/prove/strategy.h"

#include "verify/prove/address_lemmas.h"
#include "verify/prove/instance_proof.h"
#include "verify/prove/parametric.h"

#include <llvm/ADT/STLExtras.h>

#include <set>

namespace egc::prove {

namespace {

/// How far to go in listing instances: the values to try, and the different instances to keep.
struct Reach {
  std::uint64_t steps, instances;
};
/// Within this, proving each instance is quicker than proving all at once.
constexpr Reach short_reach{200'000, 12};
constexpr Reach long_reach{40'000'000, 20'000};
constexpr unsigned sample_count = 40;

class Strategy {
public:
  Strategy(const Claim& claim, unsigned budget) : claim_(claim), budget_(budget), cursor_(claim) {}

  /// Where the solver gives up at one type, the claim may still be plainly wrong at another.
  Verdict run() {
    const Verdict verdict = decide();
    if (!verdict.evidence || is_refutation(verdict)) return verdict;
    std::set<std::vector<Instance::Sizes>> seen{verdict.evidence->instance.terms};
    for (unsigned i = 0; i < sample_count && cursor_.sample(); ++i) {
      if (auto failure = check_types()) return *failure;
      if (const Instance instance = cursor_.instance(); seen.insert(instance.terms).second)
        if (auto refutation = refute_by_running(context(), claim_, instance, budget_)) return *refutation;
    }
    return verdict;
  }

  /// Where each of its few instances is proved.
  bool holds_as_lemma() {
    const std::optional<Verdict> verdict = enumerate(short_reach);
    return verdict && verdict->status == Status::Proved;
  }

private:
  Verdict decide() {
    if (claim_.is_assumed)
      return enumerate(long_reach).value_or(Verdict{Status::Failed, "it has too many types to test"});
    if (2 * cursor_.combinations() <= short_reach.steps)
      if (auto verdict = enumerate(short_reach)) return *verdict;

    const ParametricResult parametric = prove_parametric(context(), claim_, budget_ / 50 + 1);
    if (parametric.is_proved) {
      for (unsigned i = 0; i < sample_count && cursor_.sample(); ++i)
        if (can_apply(cursor_.instance())) return {Status::Proved};
    } else if (cursor_.combinations() > long_reach.instances) {
      // A wrong rule should not have to wait for the long way.
      for (unsigned i = 0; i < 4 && cursor_.sample(); ++i)
        if (auto failure = try_here()) return *failure;
      if (cursor_.move_to(parametric.suspect))
        if (auto failure = try_here()) return *failure;
    }
    if (auto verdict = enumerate(long_reach)) return *verdict;
    if (parametric.is_proved) return without_use();
    for (unsigned i = 0; i < sample_count && cursor_.sample(); ++i)
      if (auto failure = try_here()) return *failure;
    return {Status::Failed, "it does not follow from how bits move, and has too many types to prove one by one"};
  }

  /// A context for each claim makes verdicts independent of what was proved before. Many claims need none.
  z3::context& context() { return context_ ? *context_ : context_.emplace(); }

  bool can_apply(const Instance& instance) {
    const z3::check_result result =
        claim_.guards.empty() ? z3::sat : check_guards(context(), claim_, instance, budget_);
    is_use_undecided_ |= result == z3::unknown;
    return result == z3::sat;
  }

  /// A failure is not cached, so a greater budget can still find inputs.
  Verdict without_use() const {
    if (is_use_undecided_) return {Status::Failed, "Z3 ran out of budget on whether any input passes the guard"};
    return {Status::Vacuous};
  }

  std::optional<Verdict> check_types() const {
    const Claim::Demand* demand = cursor_.typing_fault();
    if (demand == nullptr) return std::nullopt;
    return failure(demand->fault, {{cursor_.variables()}});
  }

  Verdict prove(const Instance& instance) {
    return claim_.is_identity() ? Verdict() : prove_instance(context(), claim_, instance, budget_);
  }

  std::optional<Verdict> try_here() {
    if (auto failure = check_types()) return failure;
    Verdict verdict = prove(cursor_.instance());
    return verdict.status == Status::Failed ? std::optional(verdict) : std::nullopt;
  }

  /// Proves each instance that differs from the others in more than its number of like parts, smallest first.
  std::optional<Verdict> enumerate(Reach reach) {
    std::multimap<std::int64_t, Instance> by_size;
    std::set<std::vector<Instance::Sizes>> seen;
    std::optional<Verdict> ill_typed;
    const bool one_will_do = claim_.is_identity() && claim_.guards.empty();
    const bool is_complete = cursor_.for_each(reach.steps, [&] {
      if ((ill_typed = check_types())) return false;
      if (one_will_do && !by_size.empty()) return true;
      Instance instance = cursor_.instance();
      if (seen.insert(instance.terms).second) by_size.emplace(cursor_.size(), std::move(instance));
      return by_size.size() <= reach.instances;
    });
    if (!is_complete) return ill_typed;

    const auto instances = llvm::make_second_range(by_size);
    Verdict worst{Status::Vacuous};
    for (const Instance& instance : instances) {
      Verdict verdict = prove(instance);
      if (verdict.status == Status::Failed) return verdict;
      worst.status = std::max(worst.status, verdict.status);
    }
    if (claim_.is_assumed) return worst;
    const bool applies = llvm::any_of(instances, [&](const Instance& instance) { return can_apply(instance); });
    return applies ? worst : without_use();
  }

  const Claim& claim_;
  unsigned budget_;
  InstanceCursor cursor_;
  std::optional<z3::context> context_;
  bool is_use_undecided_ = false;
};

} // namespace

Verdict prove_claim(const Claim& claim, unsigned budget) {
  if (claim.new_accesses.empty() || 2 * InstanceCursor(claim).combinations() > short_reach.steps)
    return Strategy(claim, budget).run();
  const auto proves = [&](const Claim& lemma) { return Strategy(lemma, budget / 50 + 1).holds_as_lemma(); };
  return Strategy(with_shared_addresses(claim, proves), budget).run();
}

} // namespace egc::prove
