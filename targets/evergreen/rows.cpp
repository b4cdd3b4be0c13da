#include "targets/evergreen/rows.h"

#include "isel/liveness.h"
#include "isel/splice.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <map>

namespace egc::evergreen {

namespace {

bool names_rows(const MachineInstruction& instruction, const Isa& isa) {
  const Unit unit = isa.unit(instruction);
  return unit == Unit::Fetch || unit == Unit::Store;
}

Row as_row(std::span<const Word> words, unsigned first_channel = 0) {
  Row row{no_word, no_word, no_word, no_word};
  std::ranges::copy(words, row.begin() + first_channel);
  return row;
}

void add_to(Rows& rows, const Row& row) {
  for (const Word word : row)
    if (word != no_word) rows.of_word[word] = rows.rows.size();
  rows.rows.push_back(row);
}

constexpr unsigned short_list = channels / 2;

/// Whether X and Y might not hold all the short values that are fetched into them or stored from them.
bool crowds_first_channels(const MachineFunction& code, const Isa& isa) {
  constexpr unsigned most_fetches = 64, most_words = 100;
  if (code.words.size() <= most_fetches) return false;
  // The fetches that read a state must all precede the next store.
  std::vector<unsigned> fetches(code.state_count + 1);
  for (const MachineInstruction& fetch : code.instructions)
    if (isa.unit(fetch) == Unit::Fetch && fetch.reads_state != no_state &&
        fetch.results[0].words.size() <= short_list && ++fetches[fetch.reads_state] > most_fetches)
      return true;
  return std::ranges::any_of(Liveness(code).peaks(), [&](const Pressure& peak) { return peak[isa.gpr] > most_words; });
}

void spread_fetched_words(MachineFunction& code, const Isa& isa, unsigned longest_list) {
  Splice splice(code);
  for (MachineInstruction& fetch : code.instructions) {
    if (isa.unit(fetch) != Unit::Fetch || fetch.results[0].words.size() > longest_list) continue;
    for (Word& word : fetch.results[0].words) {
      const Word moved = std::exchange(word, code.add_word(isa.gpr));
      splice.insert_after(fetch, isa.make_move(moved, word_operand(isa.gpr, word)));
    }
  }
  splice.apply();
}

class RowBuilder {
public:
  /// Lists of up to `passing_list` words are to hold their rows only briefly.
  RowBuilder(MachineFunction& code, const Isa& isa, unsigned passing_list)
      : code_(code), isa_(isa), passing_list_(passing_list), definer_(code.words.size()), uses_(code.words.size()) {
    rows_.of_word.resize(code.words.size(), Rows::none);
  }

  void run() {
    for (std::uint32_t i = 0; i < code_.instructions.size(); ++i) {
      for_each_word(code_.instructions[i].inputs, [&](Word word) { ++uses_[word]; });
      for (const MachineOperand& result : code_.instructions[i].results)
        if (is_in(result, isa_.gpr)) note_result(i, result);
    }
    // Lone words come last, since one in channel X of a longer list serves as it is.
    for (const bool lone : {false, true})
      for (std::uint32_t i = 0; i < code_.instructions.size(); ++i) {
        if (code_.instructions[i].role == MachineInstruction::Entry) settled_.clear();
        if (names_rows(code_.instructions[i], isa_))
          for (MachineOperand& input : code_.instructions[i].inputs)
            if (is_in(input, isa_.gpr) && (input.words.size() == 1) == lone) settle(i, input.words);
      }
    splice_.apply();
  }

private:
  using Words = llvm::SmallVectorImpl<Word>;

  void note_result(std::uint32_t instruction, const MachineOperand& result) {
    for (const Word word : result.words) definer_[word] = instruction;
    if (isa_.unit(code_.instructions[instruction]) <= Unit::Alone) return;
    if (result.fixed < 0 && result.words.size() == 1)
      code_.words[result.words[0]].channel = 0;
    else
      add_row(result.words, result.fixed < 0 ? 0 : result.fixed % channels);
  }

  void add_row(const Words& words, unsigned first_channel = 0) {
    const Row row = as_row(words, first_channel);
    for (unsigned channel = 0; channel < channels; ++channel)
      if (row[channel] != no_word) code_.words[row[channel]].channel = std::int8_t(channel);
    add_to(rows_, row);
  }

  bool is_in_place(const Words& words) const {
    if (words[0] == no_word || code_.words[words[0]].channel != 0) return false;
    const std::uint32_t row = rows_.of_word[words[0]];
    return words.size() == 1 || (row != Rows::none && std::equal(words.begin(), words.end(), rows_.rows[row].begin()));
  }

  void settle(std::uint32_t user, Words& words) {
    if (is_in_place(words)) return;
    // Lists that differ only in length must not be taken for each other.
    const auto [known, is_new] = settled_.try_emplace({as_row(words), words.size()});
    if (!is_new) {
      std::copy_n(known->second.begin(), words.size(), words.begin());
      return;
    }
    for (int channel = 0; channel < int(words.size()); ++channel) {
      Word& word = words[channel];
      if (word == no_word && channel > 0) continue;
      const bool is_free = word != no_word && (words.size() > passing_list_ || is_made_for(user, word)) &&
                           rows_.of_word[word] == Rows::none &&
                           (code_.words[word].channel < 0 || (channel == 0 && code_.words[word].channel == 0));
      if (!is_free) word = copy(user, word);
      code_.words[word].channel = std::int8_t(channel);
    }
    if (words.size() > 1) add_row(words);
    known->second = as_row(words);
  }

  /// Whether a word need not live long.
  bool is_made_for(std::uint32_t user, Word word) const {
    constexpr unsigned nearby = 32;
    return word < uses_.size() && uses_[word] == 1 && definer_[word] != 0 && user - definer_[word] < nearby;
  }

  Word copy(std::uint32_t user, Word word) {
    const Word result = code_.add_word(isa_.gpr);
    rows_.of_word.push_back(Rows::none);
    splice_.insert_before(code_.instructions[user], isa_.make_move(result, source_of(word)));
    return result;
  }

  /// A copy of a constant need not wait for the first one.
  MachineOperand source_of(Word word) const {
    if (word == no_word) return immediate_operand({32, 0});
    const MachineInstruction& definer = code_.instructions[definer_[word]];
    if (isa_.is_move(definer) && !is_in(definer.inputs[0], isa_.queue) && !is_in(definer.inputs[0], isa_.gpr))
      return definer.inputs[0];
    return word_operand(isa_.gpr, word);
  }

  MachineFunction& code_;
  const Isa& isa_;
  const unsigned passing_list_;
  Rows rows_;
  std::vector<std::uint32_t> definer_, uses_;
  std::map<std::pair<Row, std::size_t>, Row> settled_;
  Splice splice_{code_};
};

} // namespace

void settle_rows(MachineFunction& code, const Isa& isa, bool spares_last_channel) {
  const unsigned passing_list = spares_last_channel ? channels : crowds_first_channels(code, isa) ? short_list : 0;
  if (passing_list > 0) spread_fetched_words(code, isa, passing_list);
  RowBuilder(code, isa, passing_list).run();
}

Rows find_rows(const MachineFunction& code, const Isa& isa) {
  Rows rows{.of_word = std::vector(code.words.size(), Rows::none)};
  for (const MachineInstruction& instruction : code.instructions) {
    if (!names_rows(instruction, isa)) continue;
    for (const MachineOperand& list : llvm::concat<const MachineOperand>(instruction.inputs, instruction.results))
      if (list.words.size() > 1 && rows.of_word[list.words[0]] == Rows::none) add_to(rows, as_row(list.words));
  }
  return rows;
}

} // namespace egc::evergreen
