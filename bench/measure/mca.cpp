#include "bench/measure/mca.h"

#include "bench/measure/counts.h"
#include "bench/measure/listing.h"
#include "bench/progress.h"
#include "core/error.h"
#include "core/system.h"
#include "verify/run/apart.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Config/llvm-config.h>

namespace egc::bench {

namespace {

using llvm::StringRef;

/// Some instructions, and every result that has just those.
using Region = std::pair<std::string, std::vector<Result*>>;

/// llvm-mca looks through all its regions for each instruction, so many at once are slow.
constexpr std::size_t regions_in_batch = 200;

std::string mca_program() {
  return fmt::format("llvm-mca-{}", LLVM_VERSION_MAJOR);
}

std::vector<Region> x86_regions(Report& report) {
  std::map<std::string, std::vector<Result*>> regions;
  for (Unit& unit : report.units)
    for (Function& function : unit.functions)
      for (Result& result : function.results) {
        if (!unit.flags[0].starts_with("-mtriple=x86_64")) continue;
        std::string code;
        for (const Statement& statement : statements_in(result.listing)) code += (statement.text + "\n").str();
        if (!code.empty()) regions[code].push_back(&result);
      }
  return {regions.begin(), regions.end()};
}

ProcessResult run_mca(std::span<const Region> regions, const Options& options) {
  std::string input;
  for (const auto& [code, results] : regions) input += fmt::format("# LLVM-MCA-BEGIN\n{}# LLVM-MCA-END\n", code);
  return run_process({mca_program(), "-mtriple=x86_64-unknown-linux", "-mcpu=" + options.mca_cpu, "-iterations=1",
                      "-all-views=0", "-summary-view"},
                     input, options.seconds);
}

/// A line for each region: its reciprocal throughput, or why it has none.
std::string throughputs(std::span<const Region> regions, const Options& options) {
  const ProcessResult mca = run_mca(regions, options);
  std::string lines;
  for (StringRef line : llvm::split(mca.output, '\n'))
    if (line.consume_front("Block RThroughput:")) lines += (line.trim() + "\n").str();
  if (mca.status == 0 && StringRef(lines).count('\n') == regions.size()) return lines;
  if (regions.size() == 1) return fmt::format("llvm-mca says: {}\n", StringRef(mca.errors).split('\n').first.str());
  const std::size_t half = regions.size() / 2;
  return throughputs(regions.first(half), options) + throughputs(regions.subspan(half), options);
}

} // namespace

void add_x86_issue_cycles(Report& report, const Options& options) {
  const std::vector<Region> regions = x86_regions(report);
  const auto batch = [&](std::size_t number) {
    return llvm::ArrayRef(regions).drop_front(number * regions_in_batch).take_front(regions_in_batch);
  };
  const std::size_t batches = llvm::divideCeil(regions.size(), regions_in_batch);
  const Progress bar("Estimating");
  const auto progress = [&](std::size_t done) { bar.show(done, batches); };
  const std::vector<run::Attempt> attempts =
      run::each_apart(batches, {.jobs = options.jobs, .progress = progress},
                      [&](std::size_t number) { return throughputs(batch(number), options); });
  if (!attempts.empty() && attempts[0].has_returned)
    report.llvm_mca = version_of(mca_program()) + ", for " + options.mca_cpu;
  for (const auto [number, attempt] : llvm::enumerate(attempts)) {
    StringRef rest = attempt.report, line = rest;
    for (const auto& [code, results] : batch(number)) {
      if (attempt.has_returned) std::tie(line, rest) = rest.split('\n');
      double cycles = 0;
      const bool is_number = llvm::to_float(line, cycles);
      for (Result* result : results)
        if (is_number)
          result->figures[Figure::IssueCycles] = cycles + hidden_x86_cycles(result->listing);
        else
          result->notes.push_back("no issue cycles: " + line.str());
    }
  }
}

} // namespace egc::bench
