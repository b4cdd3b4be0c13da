#include "bench/json.h"
#include "bench/output/formats.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

namespace egc::bench {

/// The files of bench/page/ as one, from the build.
extern const char page_template[];

namespace {

using Items = std::vector<std::string>;

std::string figures_json() {
  Items items;
  for (const FigureKind& kind : figure_kinds)
    items.push_back(fmt::format(R"({{"key":"{}","title":"{}","isHeadline":{},"higherIsBetter":{}}})", kind.key,
                                kind.title, kind.is_headline, kind.higher_is_better));
  return llvm::join(items, ",");
}

/// For each figure, [OUTCOME, RATIO], or 0 if there is no contest. The page then needs none of the rules for them.
std::string contests_json(const Result& own, const Result& baseline) {
  Items items;
  for (const FigureKind& kind : figure_kinds) {
    const std::optional<Contest> both = contest(own, baseline, kind.figure);
    items.push_back(!both         ? "0"
                    : both->ratio ? fmt::format("[{},{:.6g}]", int(both->outcome), *both->ratio)
                                  : fmt::format("[{}]", int(both->outcome)));
  }
  return fmt::format("[{}]", llvm::join(items, ","));
}

/// By function, then by baseline.
std::string contests_json(const Report& report) {
  Items functions;
  for (const Unit& unit : report.units)
    for (const Function& function : unit.functions) {
      Items baselines;
      for (std::size_t i = 1; i < function.results.size(); ++i)
        baselines.push_back(contests_json(function.results[0], function.results[i]));
      functions.push_back(fmt::format("[{}]", llvm::join(baselines, ",")));
    }
  return llvm::join(functions, ",");
}

} // namespace

std::string html_report(const Report& report, Figure ranking) {
  const std::string data = fmt::format(R"({{"figures":[{}],"ranking":{},"contests":[{}],"report":{}}})", figures_json(),
                                       unsigned(ranking), contests_json(report), to_json(report));
  const auto [before, after] = llvm::StringRef(page_template).split("{{data}}");
  // Without that character, no string can end the element that holds the data.
  return before.str() + escaped(data, {{'<', "\\u003c"}}) + after.str();
}

} // namespace egc::bench
