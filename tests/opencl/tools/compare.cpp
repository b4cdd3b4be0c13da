// Prints the cost of each example kernel beside llc's: its cycles and occupancy on the simulator or, on Evergreen,
// which has no timing model, the instructions that it executes.

#include "bench/output/table.h"
#include "bench/summary.h"
#include "tests/opencl/toolchain.h"
#include "tests/opencl/workload.h"

#include <CLI/CLI.hpp>

namespace egc::test {

namespace {

using bench::Figure;

/// llc refuses libclc's get_global_size on amdgcn--, so both compilers get this one.
constexpr std::string_view global_size =
    "#define get_global_size(axis) (get_num_groups(axis) * get_local_size(axis))\n";

Figure cost_on(const std::string& triple) {
  return triple == evergreen_triple ? Figure::Executed : Figure::Cycles;
}

bench::Result run_example(const Example& example, const std::string& ir, const TargetRequest& request,
                          bool is_egc) try {
  // For the later CPUs, clang leaves the built-ins as calls. egc inlines them, and llc must be told to.
  const run::Outcome outcome = example.workload().check(
      ir, request,
      is_egc ? compile_with_egc(ir, request) : compile_with_llc(ir, request, {"-amdgpu-function-calls=false"}));
  return {.figures = {{Figure::Cycles, outcome.cycles},
                      {Figure::Executed, outcome.instructions},
                      {Figure::Occupancy, outcome.occupancy}}};
} catch (const Error& error) {
  return {bench::Status::Refused, {error.what()}};
}

bench::Unit compare(const TargetRequest& request, const std::vector<std::string>& names) {
  bench::Unit unit{.target = request.options.cpu + " " + request.options.triple,
                   .flags = {request.options.triple},
                   .seconds = {{}, {}}};
  for (const Example& example : examples()) {
    if (!names.empty() && !llvm::is_contained(names, example.name)) continue;
    if (example.name == "spmv" && request.options.triple == evergreen_triple) continue; // It needs double.
    const std::string ir = compile_with_clang(std::string(global_size) + example_source(example.name), request);
    unit.functions.push_back({std::string(example.name),
                              "",
                              {run_example(example, ir, request, true), run_example(example, ir, request, false)}});
  }
  return unit;
}

std::string kernels_text(const bench::Summary& summary, Figure cost) {
  bench::Table table{{summary.target, std::string(kind_of(cost).title), "llc", "Ratio", "Occupancy", "llc", ""}};
  for (const auto& [unit, function, own, llc] : summary.pairs)
    if (const auto both = contest(*own, *llc, cost))
      table.rows.push_back({function->name, bench::number_text(both->own), bench::number_text(both->baseline),
                            bench::ratio_text(both->ratio), bench::number_text(*(*own)[Figure::Occupancy]),
                            bench::number_text(*(*llc)[Figure::Occupancy]), ""});
    else
      table.rows.push_back({function->name, "", "", "", "", "",
                            (own->is_compiled() ? "llc's: " + llc->notes[0] : own->notes[0]).substr(0, 100)});
  table.rows.push_back({"Geometric mean", "", "", bench::ratio_text(summary.geometric_mean(cost)), "", "", ""});
  return table.text();
}

bench::Table::Row summary_row(const bench::Summary& summary, Figure cost) {
  std::string fewer_waves;
  for (const auto& [pair, both] : summary.ranked(Figure::Occupancy))
    if (both.outcome == bench::Contest::Loss)
      fewer_waves += fmt::format("{}`{}`: {} to {}", fewer_waves.empty() ? "" : ", ", pair.function->name, both.own,
                                 both.baseline);
  const auto ranked = summary.ranked(cost);
  return {summary.target,
          std::string(kind_of(cost).title),
          bench::number_text(ranked.size()),
          bench::ratio_text(summary.geometric_mean(cost), 2),
          ranked.empty() ? "" : bench::ratio_text(ranked[0].second.ratio),
          fewer_waves.empty() ? "None" : fewer_waves};
}

} // namespace

} // namespace egc::test

int main(int count, char** arguments) {
  using namespace egc;
  using namespace egc::test;
  std::vector<std::string> names, known, cpus;
  bool only_sums_up = false;
  for (const Example& example : examples()) known.emplace_back(example.name);
  const std::vector<std::pair<std::string, std::string>> targets{
      {"tahiti", plain_triple}, {"tonga", plain_triple}, {"fiji", plain_triple},       {"gfx900", plain_triple},
      {"fiji", hsa_triple},     {"gfx900", hsa_triple},  {"cypress", evergreen_triple}};
  CLI::App app("Runs the OpenCL examples on the simulator, as egc and llc compile them.", "egc-opencl");
  app.add_option("kernels", names, "All by default")->check(CLI::IsMember(known));
  app.add_option("--cpu", cpus, "CPUs, with commas between; all by default")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember(targets));
  app.add_flag("--summary", only_sums_up, "Print a row for each target, as Markdown");
  CLI11_PARSE(app, count, arguments);

  bench::Report report{.compilers = {{"egc"}, {"llc"}}};
  for (const auto& [cpu, triple] : targets)
    if (cpus.empty() || llvm::is_contained(cpus, cpu)) report.units.push_back(compare(target(triple, cpu), names));
  bench::Table table{{"Target", "Figure", "Kernels", "Geometric mean", "Highest", "Fewer waves than llc's"}};
  bool all_ran = true;
  for (const bench::Summary& summary : summarize(report)) {
    const bench::Figure cost = cost_on(summary.pairs[0].unit->flags[0]);
    all_ran &= llvm::all_of(summary.pairs, [](const bench::Pair& pair) { return pair.own->is_compiled(); });
    table.rows.push_back(summary_row(summary, cost));
    if (!only_sums_up) fmt::print("{}\n", kernels_text(summary, cost));
  }
  fmt::print("{}", only_sums_up ? table.markdown() : table.text());
  return all_ran ? 0 : 1;
}
