// Missed-optimisation reports for LLVM.

#include "bench/flags.h"
#include "bench/output/formats.h"
#include "core/error.h"
#include "core/system.h"
#include "isel/explain/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

#include <set>

namespace egc::bench {

namespace {

bool is_missed(const Pair& pair, const Contest& both) {
  const auto loses = [&](Figure figure) {
    const std::optional<Contest> other = contest(*pair.own, *pair.baseline, figure);
    return other && other->outcome == Contest::Loss;
  };
  return both.outcome == Contest::Win && pair.own->verdict == "proved" && pair.own->verdict_detail.empty() &&
         !pair.baseline->listing.empty() &&
         llvm::none_of(std::array{Figure::Instructions, Figure::Executed, Figure::IssueCycles, Figure::Cycles}, loses);
}

/// Its fence is longer than any in the text.
std::string code_block(std::string_view language, llvm::StringRef text) {
  std::string fence = "```";
  while (text.contains(fence)) fence += '`';
  return fmt::format("{0}{1}\n{2}\n{0}\n", fence, language, text.rtrim().str());
}

std::string describe(const Pair& pair, const Compiler& egc, const Compiler& llc) {
  Flags command{"llc"};
  llvm::append_range(command, pair.unit->flags);
  llvm::append_range(command, llc.flags);
  Table costs{{"", "llc", "Possible"}};
  for (const FigureKind& kind : figure_kinds)
    if (const std::optional<Contest> both = contest(*pair.own, *pair.baseline, kind.figure); both && kind.is_headline)
      costs.rows.push_back({std::string(kind.title), number_text(both->baseline), number_text(both->own)});
  const std::vector<std::string>& assumed = pair.own->assumed;
  return fmt::format("# Missed optimisation on {}\n\n{}\n{}\n{} gives:\n\n{}\n"
                     "This is cheaper. {} wrote it, and proved that it refines the IR{}:\n\n{}\n{}",
                     one_line(pair.unit->target), code_block("llvm", pair.function->ir),
                     code_block("sh", join_words(command) + " input.ll -o -"), llc.version,
                     code_block("asm", pair.baseline->listing), egc.version,
                     assumed.empty() ? "" : ", assuming the rules " + llvm::join(assumed, ", "),
                     code_block("asm", pair.own->listing), costs.markdown());
}

std::string file_name(const Pair& pair, std::set<std::string>& taken) {
  constexpr std::size_t max_length = 150;
  std::string stem =
      fmt::format("{}-{}-{}", llvm::sys::path::stem(pair.unit->file).str(), pair.function->name, pair.unit->target)
          .substr(0, max_length);
  std::ranges::replace_if(stem, [](char c) { return !llvm::isAlnum(c) && c != '-'; }, '_');
  std::string name = stem + ".md";
  for (unsigned number = 2; !taken.insert(name).second; ++number) name = fmt::format("{}.{}.md", stem, number);
  return name;
}

} // namespace

unsigned export_missed(const Report& report, Figure figure, const std::string& folder) {
  make_folder(folder);
  std::set<std::string> names;
  bool has_evidence = false;
  for (const Summary& summary : summarize(report)) {
    const Compiler& baseline = report.compilers[summary.baseline];
    if (baseline.is_egc) continue;
    for (const Pair& pair : summary.pairs) has_evidence |= !pair.own->verdict.empty() && !pair.function->ir.empty();
    for (const auto& [pair, both] : summary.ranked(figure))
      if (is_missed(pair, both))
        write_file(folder + "/" + file_name(pair, names), describe(pair, report.compilers[0], baseline));
  }
  if (!has_evidence)
    throw Error("missed optimisations need an llc baseline, and a report made with --verify and without --brief");
  return names.size();
}

} // namespace egc::bench
