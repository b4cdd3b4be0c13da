#pragma once

#include "targets/evergreen/isa.h"

namespace egc::evergreen {

/// The words that must share a row, by channel. Channels that it does not use hold no_word.
using Row = std::array<Word, channels>;

struct Rows {
  static constexpr std::uint32_t none = ~0U;
  std::vector<Row> rows;
  std::vector<std::uint32_t> of_word; // An index into `rows`, or `none`.
};

/// Fetches and stores name a row, from channel X up. Sets those channels, and adds moves until no word is wanted in two
/// places, so that the allocator needs none. With many values live, the short ones only pass through X and Y.
/// With `spares_last_channel`, all only pass through their rows.
void settle_rows(MachineFunction& code, const Isa& isa, bool spares_last_channel);
/// The rows that `settle_rows` has left.
Rows find_rows(const MachineFunction& code, const Isa& isa);

} // namespace egc::evergreen
