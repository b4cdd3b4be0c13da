#include "verify/validate/proof.h"

#include "verify/validate/cut_points.h"
#include "verify/validate/goals.h"
#include "verify/validate/replay.h"

namespace egc::validate {

namespace {

constexpr unsigned max_source_passes = 4, max_case_bits = 6;

/// One circuit, in which the IR has run. `facts` are inputs taken to be true.
class Attempt {
public:
  Attempt(const Translation& translation, AnswerCache& cache, unsigned budget, const Word& facts = {})
      : translation_(translation), words_(circuit_), inputs_(translation.function, words_), cut_points_(words_) {
    for (const Bit fact : facts) circuit_.fix(fact);
    // Each pass may fix bits of the arguments, such as an aligned pointer's. Both sides should start from all of them.
    for (unsigned pass = 0; pass < max_source_passes; ++pass) {
      const unsigned before = free_inputs();
      cut_points_.watch_source();
      decider_.emplace(circuit_, cache, budget);
      source_.emplace(translation.function, translation.library, inputs_, words_, *decider_);
      if (free_inputs() == before) break;
    }
  }

  void run_code() {
    cut_points_.watch_code(*decider_);
    machine_.emplace(words_, *source_);
    results_ = translation_.simulator.execute(machine_->launch(translation_.function, inputs_), *machine_,
                                              translation_.options.run);
  }

  /// The few inputs, if there are such, that decide which bytes the masked stores write. Once they are fixed, each byte
  /// has a known place.
  std::vector<unsigned> case_inputs() const {
    Word masks;
    for (const auto& runs : llvm::make_second_range(machine_->stores.runs))
      for (const Stores::Run& run : runs)
        for (const auto& [offset, byte] : run.bytes) llvm::append_range(masks, byte.mask);
    std::vector<unsigned> gates = circuit_.cone(masks);
    llvm::erase_if(gates, [&](unsigned gate) { return circuit_.gate(gate).kind != Gate::Input; });
    if (gates.size() > max_case_bits || (!gates.empty() && gates.back() >= inputs_.gates)) return {};
    return gates;
  }

  Proof compare() {
    std::vector<Goal> goals = machine_->obligations;
    goals.push_back(volatile_goal(*source_, *machine_, translation_.options.whole_volatiles));
    for (const auto& [expected, actual] : llvm::zip_equal(source_->results, results_))
      add_equality_goals(goals, circuit_, expected, machine_->word(actual), "a result differs");
    const Proof values = settle(goals);
    if (values.kind == Proof::Refuted) return values;
    const Proof memory = compare_memory();
    return memory.kind > values.kind ? memory : values;
  }

  /// Nothing if there is no example. Proved if there is one, but the code passes on it.
  std::optional<Proof> run_example(Bit bit) {
    const Word facts = WordDomain::concat(source_->addresses.aliases_agree(), {bit});
    const Decider::Example first = decider_->find_example(facts);
    if (first.answer == Answer::Impossible) return std::nullopt;
    Proof best{Proof::Unfinished};
    if (first.answer == Answer::Unknown) return best;
    for (const Word& preference : replay_preferences(translation_.function, inputs_, words_)) {
      const Decider::Example example = decider_->find_example(WordDomain::concat(preference, facts));
      if (example.answer != Answer::Possible) continue;
      const auto difference = replay(translation_, inputs_, source_->addresses, example.values);
      if (difference && !difference->empty()) return Proof{Proof::Refuted, *difference};
      if (difference) best.kind = Proof::Proved;
    }
    return best;
  }

private:
  unsigned free_inputs() const {
    unsigned count = 0;
    for (unsigned gate = 1; gate < inputs_.gates; ++gate) count += circuit_.resolve(2 * gate) > always;
    return count;
  }

  Proof compare_memory() {
    if (const auto goals = matched_store_goals(circuit_, source_->stores, machine_->stores))
      if (Proof proof = settle(*goals); proof.kind != Proof::Unfinished || out_of_budget_) return proof;
    return settle(any_byte_goals(circuit_, *source_, machine_->stores));
  }

  Proof settle(const std::vector<Goal>& goals) {
    for (const Goal& goal : goals) {
      const Answer answer = decider_->can_hold(goal.fails);
      if (answer == Answer::Impossible) continue;
      out_of_budget_ = answer == Answer::Unknown;
      if (out_of_budget_) return {Proof::Unfinished, "Z3 ran out of budget on whether " + goal.fault};
      const std::optional<Proof> example = run_example(goal.fails);
      if (!example) continue;
      if (example->kind == Proof::Refuted) return *example;
      return {Proof::Unfinished, "no run showed it, but Z3 could not rule out that " + goal.fault};
    }
    return {};
  }

  const Translation& translation_;
  Circuit circuit_;
  WordDomain words_;
  const Inputs inputs_;
  CutPoints cut_points_;
  std::optional<Decider> decider_;
  std::optional<Source> source_;
  std::optional<Machine> machine_;
  std::vector<run::Term> results_;
  bool out_of_budget_ = false;
};

} // namespace

Proof prove_translation(const Translation& translation, AnswerCache& cache, unsigned budget) {
  Attempt whole(translation, cache, budget);
  whole.run_code();
  const std::vector<unsigned> inputs = whole.case_inputs();
  if (inputs.empty()) return whole.compare();

  for (unsigned values = 0; values < 1U << inputs.size(); ++values) {
    Word facts;
    for (unsigned i = 0; i < inputs.size(); ++i) facts.push_back(2 * inputs[i] + (values >> i & 1));
    Attempt part(translation, cache, budget, facts);
    part.run_code();
    if (Proof proof = part.compare(); proof.kind != Proof::Proved) return proof;
  }
  return {};
}

std::optional<Proof> run_any_defined_input(const Translation& translation, AnswerCache& cache, unsigned budget) {
  return Attempt(translation, cache, budget).run_example(always);
}

} // namespace egc::validate
