// The sections that quote what another program prints.

#include "bench/compare.h"
#include "bench/flags.h"
#include "bench/growth/growth.h"
#include "bench/inputs.h"
#include "bench/tools/sections.h"
#include "bench/tools/steps.h"
#include "bench/tools/suites.h"
#include "core/error.h"
#include "core/system.h"

#include <llvm/ADT/StringExtras.h>

namespace egc::bench {

namespace {

/// A sweep exits with 1 for what it finds, and that is its result.
ProcessResult sweep(const Flags& command) {
  ProcessResult result = run_process(command, "", time_limit);
  if (result.status != 1 || result.output.empty()) check_success(command, result);
  return result;
}

/// The lines that have some words, as a block of code.
std::string lines_with(const std::string& output, llvm::StringRef words) {
  std::string lines;
  for (const llvm::StringRef line : llvm::split(output, '\n'))
    if (line.contains(words)) lines += line.ltrim("; ").str() + '\n';
  if (lines.empty()) throw Error("no line has '{}' in:\n{}", words.str(), output);
  return fmt::format("```\n{}```\n", lines);
}

/// The counts in the last line of `egc verify`, and its processor time.
Table::Row verdicts(const Places& places, const std::string& cpu, Flags arguments) {
  arguments.insert(arguments.begin(), {places.programs + "/egc", "verify"});
  llvm::append_range(arguments, target_for_cpu(cpu, {}));
  const ProcessResult result = sweep(arguments);
  Table::Row row{cpu};
  for (const llvm::StringRef count : llvm::split(llvm::StringRef(result.output).rtrim().rsplit('\n').second, ", "))
    row.push_back(number_text(std::stod(count.str())));
  row.push_back(ratio_text(result.seconds, 0));
  return row;
}

Table verdict_table() {
  return {{"CPU", "Proved", "Tested", "Refuted", "Unsupported", "Seconds"}};
}

} // namespace

Blocks measure_verdicts(const Places& places) {
  const TempDirectory folder;
  Table table = verdict_table();
  for (const Suite& suite : corpus(places)) {
    const std::string module = folder.write("corpus.ll", link_into_one(suite.files));
    for (const std::string& cpu : suite.cpus) table.rows.push_back(verdicts(places, cpu, {module}));
  }
  return {{"verify", table.markdown()}};
}

Blocks measure_llc_verdicts(const Places& places) {
  constexpr unsigned stride = 8; // All of llc's code would take half an hour.
  const TempDirectory folder;
  Table table = verdict_table();
  for (const Suite& suite : corpus(places)) {
    Paths sample;
    for (std::size_t i = 0; i < suite.files.size(); i += stride) sample.push_back(suite.files[i]);
    const std::string module = folder.write("sample.ll", link_into_one(sample)), &cpu = suite.cpus.back();
    Flags llc = describe_llc("").command(target_for_cpu(cpu, {}));
    llvm::append_range(llc, Flags{module, "-o", folder.path("llc.s")});
    must_run(llc);
    table.rows.push_back(verdicts(places, cpu, {module, folder.path("llc.s"), "--assume-end"}));
  }
  return {{"verify-llc", table.markdown()}};
}

Blocks measure_opencl(const Places& places) {
  return {{"opencl", must_run({places.programs + "/egc-opencl", "--summary"}).output}};
}

Blocks measure_programs(const Places&) {
  return {{"programs", must_run({EGC_SOURCE_DIR "/bench/programs/run", "time"}).output}};
}

Blocks measure_growth_shapes(const Places& places) {
  return {{"growth", measure_growth({.compiler = places.programs + "/egc"}).markdown()}};
}

Blocks measure_saturate(const Places& places) {
  Flags command{EGC_SOURCE_DIR "/bench/saturate/run"};
  for (const char* name : {"ac10", "ac11", "math"})
    command.push_back(fmt::format("{}/egraph/{}.egg", places.shared, name));
  return {{"saturate", must_run(command).output}};
}

Blocks measure_csmith(const Places&) {
  const Flags command{EGC_SOURCE_DIR "/bench/programs/run", "csmith", "1", "120"};
  return {{"csmith", lines_with(sweep(command).output, "give the checksum")}};
}

Blocks measure_proofs(const Places& places) {
  const ProcessResult result = sweep({places.programs + "/egc", "prove", "--cold"});
  return {{"proofs", lines_with(result.output, " exhaustive, ") +
                         fmt::format("\nThat takes {:.0f} s of processor time.\n", result.seconds)}};
}

Blocks measure_fuzz(const Places& places) {
  return {{"fuzz", lines_with(sweep({places.programs + "/egc-fuzz", "--count=1000", "--show=0"}).output, "; ")}};
}

Blocks measure_stress(const Places& places) {
  return {{"stress", fmt::format("```\n{}```\n", sweep({places.programs + "/egc-stress"}).output)}};
}

Blocks measure_native(const Places& places) {
  Flags command{places.programs + "/egc-native", "penryn"};
  llvm::append_range(command, find_files(Flags{places.shared + "/corpus/x86"}));
  return {{"native", lines_with(sweep(command).output, " passed, ")}};
}

Blocks measure_mutants(const Places& places) {
  return {
      {"mutants", lines_with(must_run({places.programs + "/test_validate", "-tc=no mutation*"}).output, " refuted, ")}};
}

} // namespace egc::bench
