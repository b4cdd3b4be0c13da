#include "verify/validate/proof.h"

#include "verify/validate/alignment.h"
#include "verify/validate/goals.h"
#include "verify/validate/replay.h"
#include "verify/validate/source.h"

namespace egc::validate {

namespace {

constexpr unsigned max_source_passes = 4, max_case_bits = 6, max_unaligned_gates = 500;

constexpr unsigned max_repetitions = 128, max_narrowings = 8, max_unrolled_gates = 200'000;

/// What becomes of the inputs on which a loop runs for longer than it is unrolled.
enum class LongLoops : std::uint8_t { MustNotExist, AreLeftOut, AreCutShort };

/// One circuit, in which the IR has run. `facts` are inputs taken to be true.
class Attempt {
public:
  Attempt(const Translation& translation, AnswerCache& cache, unsigned budget, LongLoops long_loops,
          const Word& facts = {})
      : translation_(translation), words_(circuit_), inputs_(translation.function, words_), cut_points_(words_) {
    words_.conditions.unrolling = [this, long_loops](const run::Repetition& repetition) {
      return unrolls(repetition, long_loops);
    };
    for (const Bit fact : facts) circuit_.fix(fact);
    // Each pass may fix bits of the arguments, such as an aligned pointer's. Both sides should start from all of them.
    for (unsigned pass = 0; pass < max_source_passes; ++pass) {
      const unsigned before = free_inputs();
      cut_points_.begin();
      decider_.emplace(circuit_, cache, budget);
      addresses_.emplace(words_, *decider_);
      run_source();
      if (free_inputs() == before) break;
    }
  }

  void run_code() {
    cut_points_.follow(*decider_);
    machine_.emplace(words_, *addresses_, source_->memory.constant_bytes);
    results_ = translation_.simulator.execute(machine_->launch(translation_.function, inputs_), *machine_,
                                              translation_.options.run);
  }

  /// The few inputs, if there are such, that decide which bytes the masked stores write. Once they are fixed, each byte
  /// has a known place.
  std::vector<unsigned> case_inputs() const {
    std::vector<unsigned> gates = circuit_.cone(machine_->store_masks);
    llvm::erase_if(gates, [&](unsigned gate) { return circuit_.gate(gate).kind != Gate::Input; });
    if (gates.size() > max_case_bits || (!gates.empty() && gates.back() >= inputs_.gates)) return {};
    return gates;
  }

  Proof compare() {
    // The IR runs again, to make each quotient and float result as the code does.
    if (words_.hard_operations > 0) {
      cut_points_.follow(*decider_);
      implementations_.emplace(translation_.target, words_, cut_points_,
                               CodeWords(circuit_, *decider_, machine_->words()));
      run_source();
    }
    try {
      return settle_all();
    } catch (const NeedsAlignment&) {
      alignment_.emplace(circuit_, *decider_, CodeWords(circuit_, *decider_, machine_->words()));
      words_.after_step = [this](Word& lane) { alignment_->align(lane); };
      run_source();
      words_.after_step = [](Word&) {};
      return settle_all();
    }
  }

  /// Nothing if there is no example. Proved if there is one, but the code passes on it.
  std::optional<Proof> run_example(Bit bit) {
    const Word facts = WordDomain::concat(addresses_->replayable(), {bit});
    const Decider::Example first = decider_->find_example(facts);
    if (first.answer == Answer::Impossible) return std::nullopt;
    Proof best{Proof::Unfinished};
    if (first.answer == Answer::Unknown) return best;
    for (const Word& preference : replay_preferences(translation_.function, inputs_, words_)) {
      const Decider::Example example = decider_->find_example(WordDomain::concat(preference, facts));
      if (example.answer != Answer::Possible) continue;
      const auto difference = replay(translation_, inputs_, *addresses_, example.values);
      if (difference && !difference->empty()) return Proof{Proof::Refuted, *difference};
      if (difference) best.kind = Proof::Proved;
    }
    return best;
  }

private:
  struct NeedsAlignment {};

  unsigned free_inputs() const {
    unsigned count = 0;
    for (unsigned gate = 1; gate < inputs_.gates; ++gate) count += circuit_.resolve(2 * gate) > always;
    return count;
  }

  bool unrolls(const run::Repetition& repetition, LongLoops long_loops) {
    if (long_loops == LongLoops::AreCutShort) return repetition.count < first_iterations;
    if (repetition.count <= max_repetitions && repetition.narrowings <= max_narrowings &&
        circuit_.size() <= max_unrolled_gates && decider_->is_fresh())
      return true;
    const Bit goes_on = words_.conditions.bit(repetition.guard);
    if (long_loops == LongLoops::AreLeftOut)
      decider_->assume(negated(goes_on));
    else if (circuit_.samples()[goes_on] != 0 || !decider_->quickly_rules_out(goes_on))
      throw Error("it has a loop that cannot be unrolled");
    return false;
  }

  void run_source() {
    source_.emplace(translation_.function, Source::Context{translation_.target.library, inputs_, words_, *addresses_,
                                                           *decider_, implementations_ ? &*implementations_ : nullptr});
  }

  Proof settle_all() {
    const MemoryGoals memory{words_, *addresses_, source_->memory, *machine_};
    Goals goals = machine_->obligations;
    memory.add_access_goals(goals, translation_.options.whole_volatiles);
    for (const auto& [expected, actual] : llvm::zip_equal(source_->results, results_))
      add_equality_goals(goals, circuit_, expected, machine_->word(actual), "a result differs");
    Proof worst = settle(goals);
    for (unsigned phase = 0; phase < machine_->stores.phases.size() && worst.kind != Proof::Refuted; ++phase)
      if (Proof proof = compare_stores(memory, phase); proof.kind > worst.kind) worst = std::move(proof);
    if (implementations_) worst.assumed = implementations_->assumed;
    return worst;
  }

  Proof compare_stores(const MemoryGoals& memory, unsigned phase) {
    if (const auto goals = memory.matched_store_goals(phase))
      if (Proof proof = settle(*goals); proof.kind != Proof::Unfinished || out_of_budget_) return proof;
    return settle(memory.any_byte_goals(phase));
  }

  Proof settle(const Goals& goals) {
    for (const Goal& goal : goals) {
      // Z3 is slow to find floats that a sample already has.
      if (const Bit sampled = words_.hard_operations > 0 ? decider_->as_sampled(goal.fails) : never;
          sampled != never && sampled != always)
        if (const auto example = run_example(circuit_.both(goal.fails, sampled));
            example && example->kind == Proof::Refuted)
          return *example;
      if (!alignment_ && circuit_.cone({goal.fails}).size() > max_unaligned_gates) throw NeedsAlignment();
      // Most code is right even where the IR gives poison, whose conditions can be far larger than the values.
      if (goal.simpler != goal.fails && circuit_.samples()[goal.simpler] == 0 &&
          decider_->quickly_rules_out(goal.simpler))
        continue;
      const Answer answer = decider_->can_hold(goal.fails);
      if (answer == Answer::Impossible) continue;
      out_of_budget_ = answer == Answer::Unknown;
      if (out_of_budget_) return {Proof::Unfinished, "the solver ran out of budget on whether " + goal.fault};
      const std::optional<Proof> example = run_example(goal.fails);
      if (!example) continue;
      if (example->kind == Proof::Refuted) return *example;
      return {Proof::Unfinished, "no run showed it, but the solver could not rule out that " + goal.fault};
    }
    return {};
  }

  const Translation& translation_;
  Circuit circuit_;
  WordDomain words_;
  const Inputs inputs_;
  CutPoints cut_points_;
  std::optional<Decider> decider_;
  std::optional<Addresses> addresses_;
  std::optional<Implementations> implementations_;
  std::optional<Alignment> alignment_;
  std::optional<Source> source_;
  std::optional<Machine> machine_;
  std::vector<run::Term> results_;
  bool out_of_budget_ = false;
};

} // namespace

Proof prove_translation(const Translation& translation, AnswerCache& cache, unsigned budget) {
  Attempt whole(translation, cache, budget, LongLoops::MustNotExist);
  whole.run_code();
  const std::vector<unsigned> inputs = whole.case_inputs();
  if (inputs.empty()) return whole.compare();

  Proof all;
  for (unsigned values = 0; values < 1U << inputs.size(); ++values) {
    Word facts;
    for (unsigned i = 0; i < inputs.size(); ++i) facts.push_back(2 * inputs[i] + (values >> i & 1));
    Attempt part(translation, cache, budget, LongLoops::MustNotExist, facts);
    part.run_code();
    Proof proof = part.compare();
    if (proof.kind != Proof::Proved) return proof;
    all.assumed.merge(proof.assumed);
  }
  return all;
}

std::optional<Proof> run_any_defined_input(const Translation& translation, AnswerCache& cache, unsigned budget) {
  return Attempt(translation, cache, budget, LongLoops::AreLeftOut).run_example(always);
}

bool has_no_defined_input(const Translation& translation, AnswerCache& cache, unsigned budget) {
  return !Attempt(translation, cache, budget, LongLoops::AreCutShort).run_example(always);
}

Proof prove_first_iterations(const Translation& translation, AnswerCache& cache, unsigned budget) {
  Attempt attempt(translation, cache, budget, LongLoops::AreCutShort);
  attempt.run_code();
  return attempt.compare();
}

} // namespace egc::validate
