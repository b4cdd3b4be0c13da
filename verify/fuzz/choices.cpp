#include "verify/fuzz/choices.h"

namespace egc::fuzz {

unsigned Choices::below(unsigned limit) {
  const std::size_t position = tape.choices.size();
  const unsigned replayed = position < replayed_.size() ? replayed_[position] % limit : 0;
  return tape.choices.emplace_back(random_ ? random_->below(limit) : replayed);
}

Tape shrink(Tape best, llvm::function_ref<bool(Choices&)> fails, unsigned budget) {
  bool improved = true;
  auto replace = [&](Tape::Span span, const std::vector<unsigned>& replacement) {
    std::vector<unsigned> candidate = best.choices;
    candidate.insert(candidate.erase(candidate.begin() + span.begin, candidate.begin() + span.end), replacement.begin(),
                     replacement.end());
    if (budget == 0 || candidate == best.choices) return false;
    --budget;
    Choices choices(std::move(candidate));
    if (!fails(choices)) return false;
    const std::vector<unsigned>& made = choices.tape.choices;
    if (made.size() != best.choices.size() ? made.size() > best.choices.size() : made >= best.choices) return false;
    best = std::move(choices.tape);
    return improved = true;
  };

  while (std::exchange(improved, false)) {
    for (std::size_t i = 0; i < best.spans.size(); ++i) {
      const Tape::Span span = best.spans[i];
      if (replace(span, {}) || replace(span, {0})) continue;
      for (std::size_t j = i + 1; j < best.spans.size() && best.spans[j].begin < span.end; ++j) {
        const auto choices = best.choices.begin();
        if (replace(span, {choices + best.spans[j].begin, choices + best.spans[j].end})) break;
      }
    }
    for (std::size_t i = 0; i < best.choices.size(); ++i)
      if (!replace({i, i + 1}, {0})) replace({i, i + 1}, {best.choices[i] / 2});
  }
  return best;
}

} // namespace egc::fuzz
