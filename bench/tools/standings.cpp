// The sections that set egc beside llc, or beside itself with other flags.

#include "bench/compare.h"
#include "bench/output/formats.h"
#include "bench/tools/sections.h"
#include "bench/tools/suites.h"
#include "core/error.h"
#include "core/system.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

#include <cmath>
#include <deque>

namespace egc::bench {

namespace {

Options options_for(const Suite& suite, const Places& places) {
  return {.inputs = suite.files,
          .cpus = suite.cpus,
          .compilers = {describe_egc("", places.programs + "/egc"), describe_llc("")},
          .simulates = false,
          .keeps_evidence = false};
}

Report compare_or_throw(const Options& options) {
  Report report = compare(options);
  for (const Unit& unit : report.units)
    if (!unit.error.empty()) throw Error("{} was not compared: {}", unit.file, unit.error);
  return report;
}

/// Nothing if either compiler fails.
std::optional<double> time_ratio(const std::string& module, const Report& report, const Summary& summary) {
  constexpr unsigned seconds = 600;
  std::vector<double> times;
  for (const Compiler& compiler : report.compilers) {
    const ProcessResult result = run_process(compiler.command(summary.pairs[0].unit->flags), module, seconds);
    if (result.status != 0) return std::nullopt;
    times.push_back(result.seconds);
  }
  return times[0] / times[1];
}

unsigned count_compiled(const Summary& summary, const Result* Pair::* side) {
  return llvm::count_if(summary.pairs, [&](const Pair& pair) { return (pair.*side)->is_compiled(); });
}

std::string share_lost(const Summary& summary, Figure figure) {
  const auto tally = summary.tallies.find(figure);
  return tally == summary.tallies.end() ? "" : percent_text(tally->second.losses, tally->second.size());
}

/// egc beside llc on some suites.
class Standings {
public:
  Standings(const std::vector<Suite>& suites, const Places& places) {
    for (const Suite& suite : suites) {
      const Report& report = reports_.emplace_back(compare_or_throw(options_for(suite, places)));
      const std::string module = link_into_one(suite.files);
      // Without a time by file, llc was not run on the files.
      for (const Summary& summary : summarize(report))
        entries_.push_back(
            {suite.name, summary, summary.time_ratio ? time_ratio(module, report, summary) : std::nullopt});
    }
  }

  std::string ratios() const {
    Table table{{"CPU", "Compiled", "Instructions", "Issue cycles", "Code bytes", "With constants", "Time, by file",
                 "Time, one module"}};
    for (const auto& [suite, summary, module_time] : entries_) {
      Table::Row& row = table.rows.emplace_back(
          Table::Row{summary.target, fmt::format("{} / {}", number_text(count_compiled(summary, &Pair::own)),
                                                 number_text(summary.pairs.size()))});
      for (const Figure figure : {Figure::Instructions, Figure::IssueCycles, Figure::CodeBytes, Figure::Bytes})
        row.push_back(ratio_text(summary.geometric_mean(figure)));
      row.insert(row.end(), {ratio_text(summary.time_ratio, 2), ratio_text(module_time, 2)});
    }
    return table.markdown();
  }

  std::string losses() const {
    Table table{{"CPU", "More instructions", "More issue cycles", "More bytes", "More vector registers",
                 "Less occupancy", "Worst by instructions"}};
    for (const auto& [suite, summary, module_time] : entries_) {
      Table::Row& row = table.rows.emplace_back(Table::Row{summary.target});
      for (const Figure figure :
           {Figure::Instructions, Figure::IssueCycles, Figure::Bytes, Figure::VectorRegisters, Figure::Occupancy})
        row.push_back(share_lost(summary, figure));
      const auto [pair, both] = summary.ranked(Figure::Instructions).at(0);
      row.push_back(both.outcome != Contest::Loss
                        ? "No loss"
                        : fmt::format("{:g} to {:g}: `{}` in `{}`", both.own, both.baseline, pair.function->name,
                                      llvm::sys::path::filename(pair.unit->file).str()));
    }
    return table.markdown();
  }

  std::string headline() const {
    Table table{{"Target", "Functions", "Instructions", "Functions with more", "Compile time"}};
    for (const Entry* entry : last_of_each())
      table.rows.push_back({title(*entry), number_text(entry->summary.pairs.size()),
                            ratio_text(entry->summary.geometric_mean(Figure::Instructions), 2),
                            share_lost(entry->summary, Figure::Instructions), ratio_text(entry->module_time, 2)});
    return table.markdown();
  }

  std::string plot() const {
    std::vector<Curve> curves;
    for (const Entry* entry : last_of_each()) curves.push_back({title(*entry), &entry->summary});
    return svg_plot(curves, Figure::Instructions, "Instructions, egc / " + reports_[0].compilers[1].name);
  }

  std::string machine() const {
    return fmt::format("The baseline is {}, and the times are from a `{}` processor.\n",
                       reports_[0].compilers[1].version, reports_[0].host);
  }

private:
  struct Entry {
    std::string suite;
    Summary summary;
    std::optional<double> module_time;
  };

  static std::string title(const Entry& entry) {
    return entry.suite == entry.summary.target ? entry.suite
                                               : fmt::format("{} ({})", entry.suite, entry.summary.target);
  }

  std::vector<const Entry*> last_of_each() const {
    std::vector<const Entry*> last;
    for (const Entry& entry : entries_)
      if (&entry == &entries_.back() || (&entry)[1].suite != entry.suite) last.push_back(&entry);
    return last;
  }

  std::deque<Report> reports_; // The summaries point into them.
  std::vector<Entry> entries_;
};

/// The others over the first compiler, which is the other way up.
std::string inverse_text(std::optional<double> ratio, unsigned decimals = 3) {
  return ratio_text(ratio ? std::optional(1 / *ratio) : std::nullopt, decimals);
}

Report compare_variants(const Suite& suite, const Places& places, std::span<const std::string_view> variants) {
  Options options = options_for(suite, places);
  options.cpus = {suite.cpus.back()};
  options.compilers.pop_back();
  for (const std::string_view flags : variants)
    options.compilers.push_back(describe_egc(flags, places.programs + "/egc"));
  return compare_or_throw(options);
}

/// The summary has -O3 as its baseline.
Table::Row exactness(const std::string& files, const Summary& summary) {
  unsigned cheapest = 0, covers = 0, costlier = 0;
  double logarithms = 0;
  for (const Pair& pair : summary.pairs) {
    const std::optional<Cover>&usual = pair.own->cover, &best = pair.baseline->cover;
    cheapest += best && best->is_cheapest;
    if (!usual || !best || usual->cost <= 0 || best->cost <= 0) continue;
    logarithms += std::log(usual->cost / best->cost);
    ++covers;
    costlier += best->code_cost > usual->code_cost;
  }
  const Tally& tally = summary.tallies.at(Figure::Instructions);
  return {summary.target,
          files,
          percent_text(cheapest, summary.pairs.size()),
          ratio_text(std::exp(logarithms / covers), 4),
          ratio_text(tally.geometric_mean, 4),
          number_text(costlier),
          number_text(tally.wins)};
}

} // namespace

Blocks measure_corpus(const Places& places) {
  const Standings standings(corpus(places), places);
  return {{"corpus", standings.ratios()},
          {"corpus-losses", standings.losses()},
          {"headline", standings.headline()},
          {"machine", standings.machine()},
          {"docs/ratios.svg", standings.plot()}};
}

Blocks measure_reference(const Places& places) {
  const Standings standings(reference(places), places);
  return {{"reference", standings.ratios()}, {"reference-losses", standings.losses()}};
}

Blocks measure_ablation(const Places& places) {
  constexpr std::string_view variants[] = {"--no-saturation --extractor=tree",
                                           "--no-saturation",
                                           "--extractor=tree",
                                           "--extractor=exact",
                                           "-O0",
                                           "-O1",
                                           "-O3"};
  Table ablation{{"CPU", "Flags", "Instructions", "Issue cycles", "Longer", "Shorter", "Not compiled", "Time"}};
  Table exact{{"CPU", "Files", "Proved cheapest", "Cover cost, -O2 / -O3", "Instructions, -O2 / -O3", "Costlier at -O3",
               "Longer at -O3"}};
  for (const auto [suite, reference_suite] : llvm::zip(corpus(places), reference(places))) {
    const Report report = compare_variants(suite, places, variants);
    const std::vector<Summary> summaries = summarize(report);
    for (const auto [flags, summary] : llvm::zip(variants, summaries)) {
      if (!summary.tallies.contains(Figure::Instructions)) throw Error("egc {} compiles nothing", flags);
      const Tally& tally = summary.tallies.at(Figure::Instructions);
      ablation.rows.push_back({summary.target, fmt::format("`{}`", flags), inverse_text(tally.geometric_mean),
                               inverse_text(summary.geometric_mean(Figure::IssueCycles)),
                               percent_text(tally.wins, tally.size()), percent_text(tally.losses, tally.size()),
                               number_text(summary.pairs.size() - count_compiled(summary, &Pair::baseline)),
                               inverse_text(summary.time_ratio, 2)});
    }
    exact.rows.push_back(exactness("Corpus", summaries.back()));
    const Report on_reference = compare_variants(reference_suite, places, std::span(variants).last(1));
    exact.rows.push_back(exactness("Reference", summarize(on_reference).at(0)));
  }
  return {{"ablation", ablation.markdown()}, {"exact", exact.markdown()}};
}

} // namespace egc::bench
