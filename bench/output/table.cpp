#include "bench/output/table.h"

#include "isel/explain/text.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <cmath>

namespace egc::bench {

namespace {

using llvm::StringRef;

bool is_numeric(const Table& table, std::size_t column) {
  return llvm::all_of(table.rows, [&](const Table::Row& row) {
    return StringRef(row[column]).find_first_not_of("0123456789.,% /") == StringRef::npos;
  });
}

std::string joined(const Table::Row& row, std::string (*escape)(std::string_view), StringRef separator) {
  return llvm::join(llvm::map_range(row, escape), separator);
}

std::string markdown_cell(std::string_view text) {
  return escaped(one_line(std::string(text)), {{'|', "\\|"}});
}

std::string latex_cell(std::string_view text) {
  // The braces keep dashes apart, and a bracket or star from the line break before it.
  const std::string safe = escaped(one_line(std::string(text)), {{'\\', "\\textbackslash{}"},
                                                                 {'&', "\\&"},
                                                                 {'%', "\\%"},
                                                                 {'$', "\\$"},
                                                                 {'#', "\\#"},
                                                                 {'_', "\\_"},
                                                                 {'{', "\\{"},
                                                                 {'}', "\\}"},
                                                                 {'~', "\\textasciitilde{}"},
                                                                 {'^', "\\textasciicircum{}"},
                                                                 {'<', "\\textless{}"},
                                                                 {'>', "\\textgreater{}"},
                                                                 {'|', "\\textbar{}"},
                                                                 {'[', "{[}"},
                                                                 {'*', "{*}"}});
  return llvm::join(llvm::split(safe, "--"), "-{}-");
}

std::string csv_cell(std::string_view text) {
  // A spreadsheet would run a cell that starts like a formula.
  const StringRef start = StringRef(text).ltrim(' ');
  const std::string safe =
      (!start.empty() && StringRef("=+-@\t\r\n").contains(start[0]) ? "'" : "") + std::string(text);
  return safe.find_first_of(",;\"\t\r\n") == std::string::npos ? safe : '"' + escaped(safe, {{'"', "\"\""}}) + '"';
}

} // namespace

std::string Table::text() const {
  std::vector<std::string> lines(rows.size() + 1);
  for (std::size_t column = 0; column < header.size(); ++column) {
    const auto cell = [&](std::size_t line) { return one_line((line == 0 ? header : rows[line - 1])[column]); };
    std::size_t width = 0;
    for (std::size_t line = 0; line < lines.size(); ++line) width = std::max(width, cell(line).size());
    const bool is_right = is_numeric(*this, column);
    for (std::size_t line = 0; line < lines.size(); ++line)
      lines[line] += is_right ? fmt::format("  {:>{}}", cell(line), width) : fmt::format("  {:<{}}", cell(line), width);
  }
  std::string text;
  for (const StringRef line : lines) text += (line.rtrim() + "\n").str();
  return text;
}

std::string Table::markdown() const {
  std::string text = fmt::format("| {} |\n|", joined(header, markdown_cell, " | "));
  for (std::size_t column = 0; column < header.size(); ++column) text += is_numeric(*this, column) ? "--:|" : "---|";
  for (const Row& row : rows) text += fmt::format("\n| {} |", joined(row, markdown_cell, " | "));
  return text + '\n';
}

std::string Table::latex() const {
  std::string text = "\\begin{tabular}{";
  for (std::size_t column = 0; column < header.size(); ++column) text += is_numeric(*this, column) ? 'r' : 'l';
  text += fmt::format("}}\n\\hline\n{} \\\\\n\\hline\n", joined(header, latex_cell, " & "));
  for (const Row& row : rows) text += joined(row, latex_cell, " & ") + " \\\\\n";
  return text + "\\hline\n\\end{tabular}\n";
}

std::string Table::csv() const {
  std::string text = joined(header, csv_cell, ",") + "\r\n";
  for (const Row& row : rows) text += joined(row, csv_cell, ",") + "\r\n";
  return text;
}

std::string number_text(double number) {
  const bool is_whole = number == std::round(number) || number >= 1000;
  std::string text = fmt::format("{:.{}f}", number, is_whole ? 0 : number < 10 ? 2 : 1);
  for (std::size_t end = text.size(); is_whole && end > 3; end -= 3) text.insert(end - 3, ",");
  return text;
}

std::string ratio_text(std::optional<double> ratio, unsigned decimals) {
  return ratio ? fmt::format("{:.{}f}", *ratio, decimals) : "";
}

std::string percent_text(double part, double whole) {
  return whole == 0 ? "" : fmt::format("{:.1f}%", 100 * part / whole);
}

std::string escaped(std::string_view text, std::initializer_list<std::pair<char, std::string_view>> replacements) {
  std::string result;
  result.reserve(text.size());
  for (const char c : text) {
    const auto* found = std::ranges::find(replacements, c, &std::pair<char, std::string_view>::first);
    found == replacements.end() ? result += c : result += found->second;
  }
  return result;
}

} // namespace egc::bench
