#include "cli/help.h"

#include <llvm/ADT/StringExtras.h>

namespace egc::cli {

namespace {

constexpr std::pair<std::string_view, std::string_view> examples[] = {
    {"egc", "egc compile -mtriple=amdgcn-- -mcpu=gfx900 kernel.ll -o -\n"
            "egc verify sum.ll\n"
            "egc compare --help"},
    {"egc compile", "egc compile -mtriple=amdgcn-- -mcpu=gfx900 kernel.ll -o kernel.s\n"
                    "egc compile -mattr=+sse4.1 -filetype=obj -o sum.o < sum.ll\n"
                    "egc compile --rules mine.egr --explain sum.ll -o -"},
    {"egc prove", "egc prove mine.egr\n"
                  "egc prove --only neutral_one"},
    {"egc verify", "egc verify -mtriple=r600-- -mcpu=cypress kernel.ll\n"
                   "egc verify -mtriple=amdgcn-- -mcpu=gfx900 kernel.ll kernel.s"},
    {"egc run", "egc run sum.ll 7 13\n"
                "egc run -mtriple=amdgcn-- -mcpu=gfx900 kernel.ll --simulate --group-size 4 4xi32"},
    {"egc compare", "egc compare kernel.ll -mcpu=gfx900,cypress --html report.html\n"
                    "egc compare sum.ll --rules mine.egr --egc ''"},
    {"egc rules", "egc rules check mine.egr\n"
                  "egc rules why-not --help"},
    {"egc rules check", "egc rules check -march=x86-64 mine.egr"},
    {"egc rules fmt", "egc rules fmt mine.egr\n"
                      "egc rules fmt --check mine.egr"},
    {"egc rules test", "egc rules test -march=x86-64 mine.egr --show"},
    {"egc rules redundant", "egc rules redundant -march=x86-64 --only neutral_one"},
    {"egc rules list", "egc rules list -march=amdgcn --op ctpop\n"
                       "egc rules list --file masks.egr"},
    {"egc rules show", "egc rules show neutral_one"},
    {"egc rules why-not", "egc rules why-not neutral_one sum.ll"},
    {"egc rules coverage", "egc rules coverage sum.ll --sort time"}};

/// As it is typed, such as "egc rules show".
std::string full_name(const CLI::App& command) {
  return (command.get_parent() == nullptr ? "" : full_name(*command.get_parent()) + ' ') + command.get_name();
}

} // namespace

std::string_view examples_of(const CLI::App& command) {
  const auto* found = std::ranges::find(examples, full_name(command), [](const auto& entry) { return entry.first; });
  return found == std::end(examples) ? "" : found->second;
}

std::string HelpFormatter::make_footer(const CLI::App* command) const {
  std::string text = "Examples:\n";
  for (const llvm::StringRef line : llvm::split(examples_of(*command), '\n')) text += "  " + line.str() + '\n';
  return text;
}

} // namespace egc::cli
