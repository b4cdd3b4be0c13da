#pragma once

#include "targets/evergreen/rows.h"

#include <algorithm>

namespace egc::evergreen {

/// Counts the registers in use in each channel while instructions are scheduled from first to last.
class ChannelPressure {
public:
  /// `passing` words are live throughout, and `reserved` registers of the last channel are not to be had.
  ChannelPressure(const MachineFunction& code, const Isa& isa, unsigned passing, unsigned reserved)
      : words_(code.words), gpr_(isa.gpr), rows_(find_rows(code, isa)), uses_(count_uses(code)),
        is_open_(rows_.rows.size()) {
    live_.fill(passing / channels);
    live_.back() += reserved;
  }

  unsigned rows() const { return std::ranges::max(live_); }
  unsigned live(unsigned channel) const { return live_[channel]; }

  /// Whether an ALU instruction frees at least as many registers as it takes.
  bool is_relief(const MachineInstruction& instruction) const {
    if (!is_in(instruction.results[0], gpr_)) return true;
    const std::uint32_t row = rows_.of_word[instruction.results[0].words[0]];
    if (row != Rows::none && is_open_[row]) return true;
    unsigned freed = 0;
    for_each_word(instruction.inputs, [&](Word word) { freed += words_[word].file == gpr_ && uses_[word] == 1; });
    return freed >= (row == Rows::none ? 1 : 2);
  }

  /// The instruction's results must have their channels.
  void issue(const MachineInstruction& instruction) {
    for_each_word(instruction.inputs, [&](Word word) {
      if (words_[word].file == gpr_ && --uses_[word] == 0) --live_[words_[word].channel];
    });
    for_each_word(instruction.results, [&](Word word) {
      if (words_[word].file == gpr_) define(word);
    });
  }

private:
  /// The first word of a row reserves the registers of the others.
  void define(Word word) {
    const std::uint32_t row = rows_.of_word[word];
    if (row == Rows::none) {
      occupy(word);
    } else if (!is_open_[row]) {
      is_open_[row] = true;
      for (const Word member : rows_.rows[row])
        if (member != no_word) occupy(member);
    }
  }
  void occupy(Word word) { live_[words_[word].channel] += uses_[word] > 0; }

  const std::vector<WordInfo>& words_;
  LocationId gpr_;
  Rows rows_;
  std::vector<std::uint32_t> uses_;
  std::vector<bool> is_open_;
  std::array<unsigned, channels> live_{};
};

} // namespace egc::evergreen
