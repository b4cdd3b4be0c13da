#include "verify/validate/cut_points.h"

#include <llvm/ADT/STLExtras.h>

namespace egc::validate {

void CutPoints::note_results(const Word& result) {
  for (const Bit bit : result) current_.results.insert(gate_of(bit));
}

void CutPoints::begin() {
  current_ = {};
  words_.before_hard = [this](Word& operand, bool) { current_.operands.insert(circuit_.resolve(operand)); };
  words_.after_hard = [this](const Word& result) { note_results(result); };
}

void CutPoints::follow(Decider& decider) {
  leader_ = std::exchange(current_, {});
  leading_bits_.clear(), leading_by_samples_.clear(), sums_by_samples_.clear(), merged_.clear();
  for (const Word& operand : leader_.operands)
    for (const Bit bit : operand)
      if (leading_bits_.insert(bit).second) leading_by_samples_.emplace(circuit_.samples()[bit], bit);
  indexed_gates_ = circuit_.size();
  words_.before_hard = [this, &decider](Word& operand, bool may_be_limb) {
    const auto [known, is_new] = merged_.try_emplace(circuit_.resolve(operand));
    if (is_new) merge(known->second = known->first, may_be_limb, decider);
    current_.operands.insert(operand = known->second);
  };
  words_.after_hard = [this, &decider](const Word& result) {
    note_results(result);
    Word shared;
    llvm::copy_if(result, std::back_inserter(shared), [&](Bit bit) { return is_led(gate_of(bit)); });
    decider.add_cut_point(shared);
  };
}

/// An operand of the leader's with the same samples or, failing that, bits of them that each have.
Word CutPoints::guess(const Word& operand, bool may_be_limb) const {
  const Samples& samples = circuit_.samples();
  for (const Word& whole : leader_.operands)
    if (std::ranges::equal(whole, operand, [&](Bit a, Bit b) { return samples[a] == samples[b]; })) return whole;
  if (!may_be_limb) return operand;
  Word guess = operand;
  for (Bit& bit : guess)
    if (const auto like = leading_by_samples_.find(samples[bit]);
        like != leading_by_samples_.end() && bit > always && !leading_bits_.contains(bit))
      bit = like->second;
  return guess;
}

void CutPoints::merge(Word& operand, bool may_be_limb, Decider& decider) {
  if (leader_.operands.contains(operand)) return;
  const Word like = guess(operand, may_be_limb);
  if (like != operand && (equal_as_limbs(operand, like) || decider.quickly_equal(operand, like))) operand = like;
}

/// A high limb has a simple linear form only together with those below it, which are looked up by their samples.
bool CutPoints::equal_as_limbs(const Word& operand, const Word& guess) {
  for (; indexed_gates_ < circuit_.size(); ++indexed_gates_)
    if (circuit_.gate(indexed_gates_).kind == Gate::Sum)
      for (const Bit bit : {2 * indexed_gates_, 2 * indexed_gates_ + 1})
        sums_by_samples_[circuit_.samples()[bit]] = bit;
  unsigned size = operand.size();
  while (operand[size - 1] == guess[size - 1]) --size;

  for (const Word& whole : leader_.operands) {
    const auto limb = std::search(whole.begin(), whole.end(), guess.begin(), guess.begin() + size);
    const unsigned bits = limb - whole.begin() + size;
    if (limb == whole.end() || bits > max_width) continue;
    Word ours(whole.begin(), limb);
    for (Bit& bit : ours)
      if (const auto like = sums_by_samples_.find(circuit_.samples()[bit]); like != sums_by_samples_.end())
        bit = like->second;
    ours.insert(ours.end(), operand.begin(), operand.begin() + size);
    if (LinearForm(circuit_, ours, WordDomain::slice(whole, 0, bits)).trailing_zeros() == bits) return true;
  }
  return false;
}

} // namespace egc::validate
