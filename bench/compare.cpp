#include "bench/compare.h"

#include "bench/flags.h"
#include "bench/inputs.h"
#include "bench/json.h"
#include "bench/measure/compile.h"
#include "bench/measure/counts.h"
#include "bench/measure/mca.h"
#include "bench/measure/runs.h"
#include "bench/progress.h"
#include "core/system.h"
#include "verify/run/apart.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/TargetParser/Host.h>

#include <array>
#include <ctime>
#include <set>

namespace egc::bench {

namespace {

std::vector<Flags> targets_of(const std::string& text, const Options& options) {
  std::vector<Flags> targets;
  for (const std::string& cpu : options.cpus) targets.push_back(target_for_cpu(cpu, options.target_flags));
  if (targets.empty() && options.target_flags.empty()) targets = targets_in_run_lines(text);
  if (!targets.empty()) return targets;
  // Tests of kernels often name no triple, and x86-64 would refuse them all.
  const bool is_for_gpu =
      llvm::StringRef(text).contains("amdgpu_kernel") && !llvm::StringRef(text).contains("target triple");
  targets.push_back(options.target_flags.empty() && is_for_gpu ? Flags{"-march=amdgcn"} : options.target_flags);
  return targets;
}

std::vector<Unit> plan_units(const Options& options) {
  std::vector<Unit> units;
  for (const std::string& file : find_files(options.inputs)) {
    const std::string hash = sha256_of(read_file(file));
    for (const Flags& flags : targets_of(read_text_file(file), options))
      units.push_back({file, hash, join_words(flags), flags});
  }
  return units;
}

Unit measure(Unit unit, const Options& options) {
  const Source source(unit.file, unit.flags);
  unit.target = source.target;
  unit.flags = source.flags;
  if (source.size() == 0) return unit;
  std::vector<Compilation> compilations;
  for (const Compiler& compiler : options.compilers) compilations.push_back(compile(source, compiler, options));
  for (Compilation& compilation : compilations) count_code(source, compilation);
  run_code(source, compilations, options);

  for (const Compilation& compilation : compilations) unit.seconds.push_back(compilation.seconds);
  for (unsigned i = 0; i < source.size(); ++i) {
    Function& function = unit.functions.emplace_back(source.names[i], options.keeps_evidence ? source.excerpt(i) : "");
    for (Compilation& compilation : compilations) function.results.push_back(std::move(compilation.results[i]));
  }
  return unit;
}

void measure_units(std::vector<Unit>& units, const Options& options) {
  const Progress bar("Comparing");
  const auto progress = [&](std::size_t done) { bar.show(done, units.size()); };
  progress(0);
  const std::vector<run::Attempt> attempts =
      run::each_apart(units.size(), {.jobs = options.jobs, .progress = progress},
                      [&](std::size_t i) { return to_json(measure(units[i], options)); });
  for (const auto [unit, attempt] : llvm::zip(units, attempts))
    if (attempt.has_returned)
      unit = from_json<Unit>(attempt.report);
    else
      unit.error = attempt.report;
}

/// RUN lines that are spelt differently may mean the same.
void drop_repeats(std::vector<Unit>& units) {
  std::set<std::pair<std::string, std::string>> seen;
  std::erase_if(units, [&](const Unit& unit) { return !seen.emplace(unit.file, unit.target).second; });
}

void drop_listings(Report& report) {
  for (Unit& unit : report.units)
    for (Function& function : unit.functions)
      for (Result& result : function.results) result.listing.clear();
}

std::string now() {
  const std::time_t time = std::time(nullptr);
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%FT%TZ", std::gmtime(&time))};
}

} // namespace

Report compare(const Options& options) {
  if (!options.cache.empty()) make_folder(options.cache);
  Report report{.date = now(),
                .host = llvm::sys::getHostCPUName().str(),
                .compilers = options.compilers,
                .units = plan_units(options)};
  measure_units(report.units, options);
  drop_repeats(report.units);
  add_x86_issue_cycles(report, options);
  if (!options.keeps_evidence) drop_listings(report);
  return report;
}

} // namespace egc::bench
