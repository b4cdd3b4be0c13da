#include "verify/validate/cut_points.h"

#include <llvm/ADT/STLExtras.h>

namespace egc::validate {

void CutPoints::watch_source() {
  source_operands_.clear();
  words_.before_hard = [this](Word& operand) { source_operands_.insert(circuit_.resolve(operand)); };
  words_.after_hard = [this](const Word& result) { source_results_.insert(result.begin(), result.end()); };
}

void CutPoints::watch_code(Decider& decider) {
  for (const Word& operand : source_operands_) source_operand_bits_.insert(operand.begin(), operand.end());
  for (const Bit bit : source_operand_bits_) source_by_samples_.emplace(circuit_.samples()[bit], bit);
  indexed_gates_ = circuit_.size();
  words_.before_hard = [this, &decider](Word& operand) { merge(operand, decider); };
  words_.after_hard = [this, &decider](const Word& result) {
    Word shared;
    llvm::copy_if(result, std::back_inserter(shared), [&](Bit bit) { return source_results_.contains(bit); });
    decider.add_cut_point(shared);
  };
}

void CutPoints::merge(Word& operand, Decider& decider) {
  operand = circuit_.resolve(operand);
  Word guess = operand;
  for (Bit& bit : guess)
    if (const auto like = source_by_samples_.find(circuit_.samples()[bit]);
        like != source_by_samples_.end() && bit > always && !source_operand_bits_.contains(bit))
      bit = like->second;
  if (guess != operand && (equal_as_limbs(operand, guess) || decider.quickly_equal(operand, guess))) operand = guess;
}

/// A high limb has a simple linear form only together with those below it, which are looked up by their samples.
bool CutPoints::equal_as_limbs(const Word& operand, const Word& guess) {
  for (; indexed_gates_ < circuit_.size(); ++indexed_gates_)
    if (circuit_.gate(indexed_gates_).kind == Gate::Sum)
      for (const Bit bit : {2 * indexed_gates_, 2 * indexed_gates_ + 1})
        code_by_samples_[circuit_.samples()[bit]] = bit;
  unsigned size = operand.size();
  while (operand[size - 1] == guess[size - 1]) --size;

  for (const Word& whole : source_operands_) {
    const auto limb = std::search(whole.begin(), whole.end(), guess.begin(), guess.begin() + size);
    const unsigned bits = limb - whole.begin() + size;
    if (limb == whole.end() || bits > max_width) continue;
    Word ours(whole.begin(), limb);
    for (Bit& bit : ours)
      if (const auto like = code_by_samples_.find(circuit_.samples()[bit]); like != code_by_samples_.end())
        bit = like->second;
    ours.insert(ours.end(), operand.begin(), operand.begin() + size);
    if (LinearForm(circuit_, ours, WordDomain::slice(whole, 0, bits)).trailing_zeros() == bits) return true;
  }
  return false;
}

} // namespace egc::validate
