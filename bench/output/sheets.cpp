// A report as a table for a spreadsheet or a paper.

#include "bench/output/formats.h"
#include "isel/explain/text.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace egc::bench {

namespace {

std::string exact_text(std::optional<double> number) {
  return number ? fmt::format("{}", *number) : "";
}

void add_cells(const Result& result, Table::Row& row) {
  row.emplace_back(status_names[unsigned(result.status)]);
  for (const FigureKind& kind : figure_kinds) row.push_back(exact_text(result[kind.figure]));
  row.insert(row.end(), {result.has_loop ? "1" : "0", result.verdict});
  if (const std::optional<Cover>& cover = result.cover)
    row.insert(row.end(), {exact_text(cover->cost), exact_text(cover->lower_bound), cover->is_cheapest ? "1" : "0"});
  else
    row.resize(row.size() + 3);
  row.push_back(llvm::join(result.notes, "; "));
}

} // namespace

std::string csv_report(const Report& report) {
  Table table{{"file", "sha256", "target", "function", "compiler", "status"}};
  for (const FigureKind& kind : figure_kinds) table.header.emplace_back(kind.key);
  table.header.insert(table.header.end(), {"has_loop", "verdict", "cover_cost", "lower_bound", "is_cheapest", "notes"});
  for (const Unit& unit : report.units) {
    if (!unit.error.empty())
      add_cells({Status::Refused, {unit.error}},
                table.rows.emplace_back(Table::Row{unit.file, unit.sha256, unit.target, "", ""}));
    for (const Function& function : unit.functions)
      for (const auto [compiler, result] : llvm::zip(report.compilers, function.results))
        add_cells(result, table.rows.emplace_back(
                              Table::Row{unit.file, unit.sha256, unit.target, function.name, compiler.name}));
  }
  return table.csv();
}

std::string latex_report(const Report& report, Figure ranking) {
  const std::vector<Summary> summaries = summarize(report);
  std::vector<Figure> figures;
  Table table{{"Target", "Baseline", "Functions"}};
  for (const FigureKind& kind : figure_kinds) {
    const auto has_it = [&](const Summary& summary) { return summary.tallies.contains(kind.figure); };
    if (!(kind.is_headline || kind.figure == ranking) || llvm::none_of(summaries, has_it)) continue;
    figures.push_back(kind.figure);
    table.header.emplace_back(kind.title.substr(0, kind.title.find(" (")));
  }
  table.header.insert(table.header.end(), {"Time", "Wins / ties / losses"});
  for (const Summary& summary : summaries) {
    const Tally tally = summary.tallies.contains(ranking) ? summary.tallies.at(ranking) : Tally();
    Table::Row row{summary.target, report.compilers[summary.baseline].name, number_text(tally.size())};
    for (const Figure figure : figures) row.push_back(ratio_text(summary.geometric_mean(figure)));
    row.insert(row.end(),
               {ratio_text(summary.time_ratio, 2), fmt::format("{} / {} / {}", tally.wins, tally.ties, tally.losses)});
    table.rows.push_back(row);
  }
  std::string comments = one_line(fmt::format("% Geometric means of {} / baseline on {}. Wins are by {}.",
                                              report.compilers[0].name, report.date, kind_of(ranking).key));
  for (const Compiler& compiler : report.compilers)
    comments += "\n% " + one_line(compiler.name + ": " + compiler.version);
  return comments + '\n' + table.latex();
}

} // namespace egc::bench
