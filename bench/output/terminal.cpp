#include "bench/output/formats.h"
#include "isel/explain/text.h"

#include <fmt/core.h>

namespace egc::bench {

namespace {

std::string first_line(const std::string& text) {
  return one_line(text.substr(0, text.find('\n')));
}

std::string tallies_text(const Summary& summary) {
  Table table{{"", "Ratio", "Wins", "Ties", "Losses", "Mean", "Baseline's"}};
  for (const auto& [figure, tally] : summary.tallies)
    if (tally.own_mean + tally.baseline_mean > 0)
      table.rows.push_back({std::string(kind_of(figure).title), ratio_text(tally.geometric_mean),
                            number_text(tally.wins), number_text(tally.ties), number_text(tally.losses),
                            number_text(tally.own_mean), number_text(tally.baseline_mean)});
  if (summary.time_ratio) table.rows.push_back({"Time, by file", ratio_text(summary.time_ratio), "", "", "", "", ""});
  return table.rows.empty() ? "" : table.text();
}

std::string verdicts_text(const Summary& summary, const Result* Pair::* side, const Compiler& compiler) {
  std::string text;
  for (const std::string_view verdict : verdict_names)
    if (const unsigned count = summary.count(side, verdict))
      text += fmt::format("{}{} {}", text.empty() ? "" : ", ", count, verdict);
  return text.empty() ? "" : fmt::format("  {}: {}\n", one_line(compiler.name), text);
}

std::string covers_text(const Summary& summary) {
  unsigned cheapest = 0;
  for (const Pair& pair : summary.pairs) cheapest += pair.own->cover && pair.own->cover->is_cheapest;
  return cheapest == 0 ? "" : fmt::format("  {} of egc's covers are proved cheapest\n", cheapest);
}

std::string worst_text(const Summary& summary, Figure figure, unsigned shown) {
  Table table{{"Ratio", "egc", "Baseline", "Function", "File"}};
  for (const auto& [pair, both] : summary.ranked(figure))
    if (table.rows.size() < shown)
      table.rows.push_back({ratio_text(both.ratio), number_text(*(*pair.own)[figure]), number_text(both.baseline),
                            pair.function->name, pair.unit->file});
  return table.rows.empty() ? "" : fmt::format("\n  {}, worst first\n{}", kind_of(figure).title, table.text());
}

/// Failures come before the figures that are only missing, which are counted by their kind.
std::string problems_text(const Report& report, unsigned shown) {
  std::vector<std::string> failures;
  std::map<std::string, std::pair<unsigned, std::string>> gaps; // With one example.
  for (const Unit& unit : report.units) {
    if (!unit.error.empty())
      failures.push_back(fmt::format("{}: not compared{}{}: {}", unit.file, unit.target.empty() ? "" : " for ",
                                     unit.target, first_line(unit.error)));
    for (const Function& function : unit.functions)
      for (unsigned i = 0; i < function.results.size(); ++i) {
        const Result& result = function.results[i];
        const auto add_failure = [&](std::string_view kind, const std::string& cause) {
          failures.push_back(fmt::format("{}: {} for {}: {}: {}: {}", unit.file, function.name, unit.target,
                                         report.compilers[i].name, kind, first_line(cause)));
        };
        if (result.verdict == "refuted") add_failure(result.verdict, result.verdict_detail);
        for (const std::string& note : result.notes)
          if (result.is_compiled())
            ++gaps.try_emplace(report.compilers[i].name + ": " + note.substr(0, note.find(':')), 0, note)
                  .first->second.first;
          else
            add_failure(status_names[unsigned(result.status)], note);
      }
  }
  std::string text;
  for (std::size_t i = 0; i < failures.size() && i < shown; ++i) text += one_line(failures[i]) + '\n';
  if (failures.size() > shown) text += fmt::format("{} more failures are not shown\n", failures.size() - shown);
  for (const auto& [kind, gap] : gaps) {
    const auto& [count, note] = gap;
    const std::size_t colon = note.find(':');
    text += one_line(fmt::format("{} ({} function{}){}", kind, count, count == 1 ? "" : "s",
                                 colon == std::string::npos ? "" : ", such as" + first_line(note.substr(colon)))) +
            '\n';
  }
  return text;
}

} // namespace

std::string terminal_report(const Report& report, Figure ranking, unsigned shown) {
  std::string text;
  for (const Summary& summary : summarize(report)) {
    const Compiler &own = report.compilers[0], &baseline = report.compilers[summary.baseline];
    text += one_line(fmt::format("{}: {} / {}, {} function{}", summary.target, own.name, baseline.name,
                                 number_text(summary.pairs.size()), summary.pairs.size() == 1 ? "" : "s"));
    text += '\n' + tallies_text(summary) + verdicts_text(summary, &Pair::own, own) +
            verdicts_text(summary, &Pair::baseline, baseline) + covers_text(summary) +
            worst_text(summary, ranking, shown) + '\n';
  }
  return text + problems_text(report, shown);
}

} // namespace egc::bench
