#include "verify/prove/concrete_runs.h"

#include "verify/prove/evaluation.h"

#include <llvm/ADT/Sequence.h>

namespace egc::prove {

using llvm::APInt;

namespace {

APInt draw_lane(run::Random& random, unsigned size) {
  if (random.percent(25) && (size == 16 || size == 32 || size == 64)) return random.edge_float(size);
  if (random.percent(20)) return random.bits(size).lshr(random.below(size));
  return random.percent(50) ? random.edge(size) : random.bits(size).shl(random.percent(50) ? 0 : size / 4);
}

/// A value does not say what lanes its users read it in.
APInt draw_value(run::Random& random, unsigned size) {
  const unsigned width = 8U << random.below(4);
  if (size <= width || size % width != 0 || random.percent(size > 64 ? 30 : 70)) return draw_lane(random, size);
  APInt value = APInt::getSplat(size, draw_lane(random, width));
  if (random.percent(70))
    for (unsigned offset = width; offset < size; offset += width) value.insertBits(draw_lane(random, width), offset);
  return value;
}

} // namespace

ConcreteRuns::ConcreteRuns(const Claim& claim, Instance instance, run::Random& random, std::vector<APInt> passing)
    : claim_(claim), random_(random), last_{std::move(instance)}, best_(std::move(passing)) {}

unsigned ConcreteRuns::bits(TermId id) const {
  return std::max<unsigned>(last_.instance.terms[id].bits, 1);
}

APInt ConcreteRuns::draw(TermId id) const {
  const Term& term = claim_.terms[id];
  const unsigned size = bits(id);
  // Most guards gain from all that can be known, but a rule must hold whatever the analysis has missed.
  if (term.is_known_bits()) return random_.percent(70) ? APInt::getAllOnes(size) : draw_value(random_, size);
  if (term.kind != Term::Input && !term.leaves_bits_open()) return APInt::getZero(size);
  if (id > 0 && random_.percent(10))
    if (const TermId other = random_.below(id); bits(other) == size) return last_.values[other];
  return draw_value(random_, size);
}

/// Few inputs pass a narrow guard, and most of those are near one another.
APInt ConcreteRuns::vary(TermId id) const {
  const Term& term = claim_.terms[id];
  if (term.kind != Term::Input && !term.is_known_bits()) return draw(id);
  if (fewest_missed_ == SIZE_MAX || random_.percent(45)) return best_[id];
  return random_.percent(30) ? best_[id] ^ APInt::getOneBitSet(bits(id), random_.below(bits(id))) : draw(id);
}

std::size_t ConcreteRuns::count_improper(std::span<const TermId> accesses, const Replay& run) const {
  return llvm::count_if(accesses, [&](TermId id) {
    const Access access(last_.instance.operation(claim_, id));
    const APInt& address = run.values[claim_.terms[id].operands[1]];
    return address.urem(access.alignment) != 0 || (~address).ult(access.bits / 8 + reserved_top_bytes - 1);
  });
}

std::size_t ConcreteRuns::conditions_missed(const Replay& run) const {
  return llvm::count_if(claim_.guards, [&](TermId guard) { return !run.values[guard].isAllOnes(); }) +
         count_improper(claim_.given_accesses, run);
}

bool ConcreteRuns::agrees(const Evidence& inputs, const Replay& run) const {
  if (llvm::any_of(claim_.preconditions, [&](const auto& demand) { return !run.values[demand.condition].isAllOnes(); }))
    return false;
  if (count_improper(claim_.new_accesses, run) != 0) return false;
  if (!claim_.terms[claim_.pattern].is_state()) return run.values[claim_.pattern] == run.values[claim_.replacement];
  // Each side's final memory, over a background that covers the bytes that either writes.
  Evidence covered = inputs;
  for (TermId id = 0; id < claim_.terms.size(); ++id)
    for (const TermId side : {claim_.pattern, claim_.replacement})
      for (const auto& [address, byte] : run.memories.at(side))
        if (claim_.terms[id].kind == Term::Input) covered.memories[id].emplace(address, random_.next());
  const Replay again = replay(claim_, covered);
  return again.memories.at(claim_.pattern) == again.memories.at(claim_.replacement);
}

/// Tries likely values for the bits that a refinement may choose.
bool ConcreteRuns::can_agree(Evidence inputs, const Replay& run) const {
  if (agrees(inputs, run)) return true;
  if (!claim_.has_choices()) return false;
  const APInt &result = run.values[claim_.replacement], &expected = run.values[claim_.pattern];
  std::vector<APInt> choices{result, result ^ expected};
  for (const int small : llvm::seq(-8, 8)) choices.emplace_back(8, small, true);
  for (TermId id = 0; id < claim_.terms.size(); ++id) {
    if (claim_.terms[id].kind != Term::Input) continue;
    const APInt input = run.values[id].zextOrTrunc(result.getBitWidth());
    choices.insert(choices.end(), {run.values[id], result - input, result + input, input - result, result ^ input});
  }
  for (unsigned attempt = 0; attempt < choices.size() + 64; ++attempt) {
    for (TermId id = 0; id < claim_.terms.size(); ++id)
      if (claim_.terms[id].is_chosen)
        inputs.values[id] = (attempt < choices.size() ? choices[attempt] : random_.pick(choices)).sextOrTrunc(bits(id));
    if (agrees(inputs, replay(claim_, inputs))) return true;
  }
  return false;
}

/// Flips each chosen bit that brings the sides nearer. That finds those that are moved to other places.
bool ConcreteRuns::can_steer(Evidence inputs) const {
  constexpr unsigned most_bits = 1024;
  const auto distance = [&] {
    const Replay run = replay(claim_, inputs);
    return (run.values[claim_.pattern] ^ run.values[claim_.replacement]).popcount();
  };
  unsigned least = distance();
  for (TermId id = 0; id < claim_.terms.size(); ++id) {
    for (unsigned bit = 0; claim_.terms[id].is_chosen && least > 0 && bit < std::min(bits(id), most_bits); ++bit) {
      inputs.values[id].flipBit(bit);
      const unsigned now = distance();
      if (now >= least) inputs.values[id].flipBit(bit);
      least = std::min(least, now);
    }
  }
  return agrees(inputs, replay(claim_, inputs));
}

bool ConcreteRuns::makes_a_nan(const Replay& run) const {
  for (TermId id = 0; id < claim_.terms.size(); ++id) {
    if (!makes_nan(claim_.terms[id].code)) continue;
    const unsigned width = bits(id) / last_.instance.terms[id].parameters[0];
    for (unsigned offset = 0; offset < bits(id); offset += width)
      if (run.values[id].extractBits(width, offset) == FloatFormat(width).quiet_nan()) return true;
  }
  return false;
}

ConcreteRuns::Result ConcreteRuns::judge(const Replay& run) const {
  if (can_agree(last_, run)) return Result::Agree;
  if (makes_a_nan(run)) return Result::Void;
  return can_steer(last_) ? Result::Agree : Result::Differ;
}

ConcreteRuns::Result ConcreteRuns::next() {
  const bool stays_near = !best_.empty() && (!claim_.guards.empty() || !claim_.given_accesses.empty());
  last_.values.clear();
  for (TermId id = 0; id < claim_.terms.size(); ++id) last_.values.push_back(stays_near ? vary(id) : draw(id));
  last_.estimates = random_.pick({Estimates::Down, Estimates::Up, Estimates::Mixed});
  const Replay run = replay(claim_, last_);
  const std::size_t missed = conditions_missed(run);
  if (missed <= fewest_missed_) std::tie(fewest_missed_, best_) = std::tie(missed, last_.values);
  const Result result = missed == 0 ? judge(run) : Result::Void;
  last_.values = run.values;
  return result;
}

} // namespace egc::prove
