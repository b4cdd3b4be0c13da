#include "bench/compare.h"

#include "bench/diff.h"
#include "bench/flags.h"
#include "bench/json.h"
#include "bench/output/formats.h"
#include "cli/commands.h"
#include "core/error.h"
#include "core/system.h"
#include "isel/explain/text.h"
#include "isel/pipeline.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>
#include <llvm/TargetParser/X86TargetParser.h>

namespace egc::cli {

namespace {

using bench::Figure, bench::Flags, bench::Report;

struct Format {
  const char *option, *description;
  std::string (*render)(const Report&, Figure);
};

constexpr Format formats[] = {
    {"--json", "Everything, to read, render or diff later", [](const Report& r, Figure) { return to_json(r); }},
    {"--html", "One page with a plot, a table and each function's code", bench::html_report},
    {"--csv", "A row for each function and compiler", [](const Report& r, Figure) { return csv_report(r); }},
    {"--latex", "A table with a row for each target and baseline", bench::latex_report},
    {"--svg", "A plot of the ratios", bench::svg_report}};

// The groups of options.
constexpr const char *baselines = "Baselines and CPUs", *for_all = "For every compiler",
                     *for_egc = "For the egc that is compared", *measuring = "Measuring", *output = "Output";

/// The options of a group that were given, written so that egc will take them.
Flags given_flags(const CLI::App& command, std::string_view group) {
  Flags flags;
  for (const CLI::Option* option : command.get_options([&](const auto* each) { return each->get_group() == group; }))
    for (const std::string& value : option->results()) {
      const std::string name = option->get_name();
      flags.push_back(!name.starts_with("--") ? name + value : option->get_expected() == 0 ? name : name + "=" + value);
    }
  return flags;
}

struct CompareCommand {
  bench::Options options;
  Flags command_line;
  const CLI::App* command = nullptr;
  CompileOptions unused_selection; // The options only pass through.
  TargetRequest unused_request;
  std::vector<std::string> llcs, egcs, figure_keys;
  std::array<std::string, std::size(formats)> paths;
  std::string missed_folder, older_path;
  unsigned shown = 10;
  double tolerance = 0;
  bool is_static = false, is_brief = false;

  Report measure() {
    std::ranges::transform(options.inputs, options.inputs.begin(), rereadable);
    const std::string egc = program_beside_this("egc");
    options.compilers = {bench::describe_egc(bench::join_words(given_flags(*command, for_egc)), egc)};
    if (llcs.empty() && egcs.empty()) llcs.emplace_back();
    for (const std::string& words : llcs) options.compilers.push_back(bench::describe_llc(words));
    for (const std::string& words : egcs) options.compilers.push_back(bench::describe_egc(words, egc));
    for (const std::string& flag : given_flags(*command, for_all)) options.target_flags.push_back(flag.substr(1));
    options.simulates = !is_static;
    options.keeps_evidence = !is_brief;
    options.verifies |= !missed_folder.empty();
    Report report = bench::compare(options);
    report.command = command_line;
    return report;
  }

  Report obtain() {
    const auto is_report = [](llvm::StringRef path) { return path.ends_with_insensitive(".json"); };
    if (std::ranges::none_of(options.inputs, is_report)) return measure();
    if (options.inputs.size() > 1)
      throw CLI::ValidationError("a stored report must be the only input; to diff two, use --diff");
    for (const char* group : {baselines, for_all, for_egc, measuring})
      if (!given_flags(*command, group).empty())
        throw CLI::ValidationError("a stored report is not measured again, so only the options for output apply");
    return bench::read_report(options.inputs[0]);
  }

  /// Before the work, which would be lost.
  void check_paths() const {
    for (const llvm::StringRef path : paths) {
      // As in `--json *.ll`, where the option would take the first input for its value.
      if (path.ends_with(".ll") || path.ends_with(".bc"))
        throw Error("will not write a report to '{}', which is named like IR; give the option a file of its own",
                    path.str());
      if (const llvm::StringRef folder = llvm::sys::path::parent_path(path);
          llvm::sys::fs::is_directory(path) || (!folder.empty() && !llvm::sys::fs::is_directory(folder)))
        throw Error("cannot write '{}': it must name a file in a folder that exists", path.str());
    }
  }

  void write(const Report& report, Figure ranking) const {
    llvm::raw_ostream& out = llvm::is_contained(paths, "-") ? llvm::errs() : llvm::outs();
    out << bench::terminal_report(report, ranking, shown);
    out.flush();
    for (const auto [format, path] : llvm::zip(formats, paths))
      if (!path.empty()) write_file(path, format.render(report, ranking));
  }

  void run() {
    std::vector<Figure> figures;
    for (const std::string& key : figure_keys) figures.push_back(bench::find_figure(key)->figure);
    if (figures.empty()) figures = {Figure::Instructions};
    check_paths();
    const std::optional<Report> older =
        older_path.empty() ? std::nullopt : std::optional(bench::read_report(older_path));
    const Report report = obtain();
    std::vector<std::string> faults;
    if (older) {
      bench::Diff diff = bench::diff(*older, report, figures, tolerance / 100);
      write(diff.report, figures[0]);
      if (diff.only_older + diff.only_newer > 0)
        llvm::errs() << fmt::format("egc: {} functions are only in {}, and {} are new\n", diff.only_older, older_path,
                                    diff.only_newer);
      faults = bench::faults_in(diff.report);
      for (const std::string& regression : diff.regressions) faults.push_back("regression: " + regression);
    } else {
      write(report, figures[0]);
      faults = bench::faults_in(report);
    }
    if (!missed_folder.empty())
      llvm::errs() << fmt::format("egc: missed optimisations written to {}: {}\n", missed_folder,
                                  bench::export_missed(report, figures[0], missed_folder));
    for (const std::string& fault : faults) llvm::errs() << "egc: " << one_line(fault) << '\n';
    if (!faults.empty()) throw CLI::RuntimeError(1);
  }
};

CLI::Option* add_list(CLI::App& command, const char* name, std::vector<std::string>& values, const char* description) {
  return command.add_option(name, values, description)->allow_extra_args(false);
}

void add_compiler_options(CLI::App& command, CompareCommand& state) {
  const auto pass_on = [&](const char* name) {
    return command.add_option(name, "As in `egc compile`")->type_name("TEXT")->take_all();
  };
  command.option_defaults()->group(baselines);
  add_list(command, "--mcpu", state.options.cpus, "CPUs, with commas between; by default those of the RUN lines")
      ->delimiter(',');
  add_list(command, "--llc", state.llcs, "An llc, its flags, or both; with no baseline, llc-22 -O2")
      ->type_name("'[PATH] [FLAGS]'");
  add_list(command, "--egc", state.egcs, "An egc with only these flags")->type_name("'[PATH] [FLAGS]'");
  command.option_defaults()->group(for_all);
  for (const char* name : {"--mtriple", "--march", "--mattr", "--relocation-model"}) pass_on(name);
  add_address_spaces_option(command, state.unused_request);
  command.option_defaults()->group(for_egc);
  pass_on("--rules")->transform(rereadable);
  pass_on("--mtune");
  add_selection_options(command, state.unused_selection);
}

void add_measuring_options(CLI::App& command, CompareCommand& state) {
  command.option_defaults()->group(measuring);
  bench::Options& options = state.options;
  command.add_flag("--verify", options.verifies, "Validate every compiler's code");
  command.add_flag("--run-time", options.times_runs, "Time x86-64 code on this processor");
  command.add_flag("--static", state.is_static, "Do not simulate the code");
  command.add_flag("--brief", state.is_brief, "Keep no IR, listings or rules");
  command.add_option("--mca-cpu", options.mca_cpu, "The CPU for llvm-mca")
      ->check([](const std::string& cpu) { return llvm::X86::parseArchX86(cpu) ? "" : "unknown CPU"; })
      ->capture_default_str();
  command.add_option("--timeout", options.seconds, "Seconds for one compile, run or proof")
      ->check(CLI::Range(1, 1'000'000))
      ->capture_default_str();
  add_jobs_option(command, options.jobs, "Files at once; one a core by default");
  command.add_option("--cache", options.cache, "Keep llc's output here. What is found there has no time")
      ->type_name("FOLDER");
}

void add_output_options(CLI::App& command, CompareCommand& state) {
  command.option_defaults()->group(output);
  for (const auto [format, path] : llvm::zip(formats, state.paths))
    command.add_option(format.option, path, format.description)->type_name("FILE");
  command.add_option("--missed", state.missed_folder, "Reports for LLVM, where egc is proved and cheaper")
      ->type_name("FOLDER");
  std::vector<std::string> keys;
  for (const bench::FigureKind& kind : bench::figure_kinds) keys.emplace_back(kind.key);
  add_list(command, "--by", state.figure_keys,
           "The figure to rank and plot, instructions by default; --diff checks all")
      ->delimiter(',')
      ->check(CLI::IsMember(keys));
  command.add_option("--show", state.shown, "Functions and failures to list")->capture_default_str();
  CLI::Option* diff =
      command.add_option("--diff", state.older_path, "Fail if egc did better in this stored report")->type_name("JSON");
  command.add_option("--tolerance", state.tolerance, "How many percent worse a figure may be")
      ->check(CLI::NonNegativeNumber)
      ->needs(diff);
}

} // namespace

void add_compare_command(CLI::App& app, std::span<char*> command_line) {
  const auto state = std::make_shared<CompareCommand>();
  state->command_line.assign(command_line.begin(), command_line.end());
  CLI::App& command = *app.add_subcommand("compare", "Set egc's code and compile time beside llc's, or another egc's");
  command.add_option("files", state->options.inputs, "IR files and folders of them, or one stored JSON report")
      ->required();
  add_compiler_options(command, *state);
  add_measuring_options(command, *state);
  add_output_options(command, *state);
  state->command = &command;
  command.callback([state] { state->run(); });
}

} // namespace egc::cli
