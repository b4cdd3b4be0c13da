#pragma once

#include <optional>
#include <string>
#include <vector>

namespace egc::bench {

/// Cells of plain text. Each format escapes what it would otherwise act on.
struct Table {
  using Row = std::vector<std::string>;

  Row header;
  std::vector<Row> rows;

  /// Columns of numbers are set to the right.
  std::string text() const;
  std::string markdown() const;
  std::string latex() const;
  std::string csv() const;
};

/// With commas between the thousands, and as many decimals as are worth reading.
std::string number_text(double number);
/// Empty for nothing.
std::string ratio_text(std::optional<double> ratio, unsigned decimals = 3);
std::string percent_text(double part, double whole);

/// Replaces each of the listed characters.
std::string escaped(std::string_view text, std::initializer_list<std::pair<char, std::string_view>> replacements);

} // namespace egc::bench
