// egc rules why-not and coverage.

#include "bench/inputs.h"
#include "cli/commands.h"
#include "core/error.h"
#include "isel/explain/coverage.h"
#include "isel/explain/text.h"
#include "isel/explain/why_not.h"
#include "isel/pipeline.h"
#include "rules/compile.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

namespace egc::cli {

namespace {

/// Compiles only for the sake of `options.inspect`. Reports each function that fails, and says whether none did.
bool inspect_module(const TargetedModule& source, CompileOptions options) {
  options.target = source.options;
  options.keep_going = true;
  const CompiledModule compiled = compile_module(source.module, source.backend, source.library, options);
  for (const std::string& error : compiled.errors) llvm::errs() << "egc: " << error << '\n';
  return compiled.errors.empty();
}

struct WhyNotCommand {
  std::string rule, input, function;
  unsigned limit = 3;
  TargetRequest request;
  CompileOptions options;

  void run() {
    const TargetedModule source = read_file_for(input, request);
    const Library& library = source.library;
    const std::vector<RuleEntry> entries = find_rules(library, rule);
    if (disabled_rules(library, options)[entries[0].variants.first]) throw Error("these options turn '{}' off", rule);
    WhyNot why_not(entries, limit);
    bool has_function = false;
    options.inspect = [&](const Selection& selection) {
      if (!function.empty() && selection.function.name != function) return;
      has_function = true;
      why_not.examine(selection);
    };
    inspect_module(source, options);
    if (!has_function)
      throw Error("{} has no function {}to look at", input, function.empty() ? "" : "'" + function + "' ");

    for (const WhyNot::Finding& finding : why_not.findings()) {
      fmt::print("{}\n", one_line(finding.place));
      for (const llvm::StringRef line : llvm::split(llvm::StringRef(finding.text).rtrim('\n'), '\n'))
        fmt::print("  {}\n", line.str());
    }
    if (!why_not.findings().empty()) return;
    std::set<std::string_view> roots;
    for (const RuleEntry& entry : entries)
      for (const Rule& variant : library[entry.variants])
        roots.insert(library[library.operations[library.exprs[variant.pattern].op].name]);
    fmt::print("{}: the pattern starts with {}, which is nowhere in the e-graph; `egc compile --dump` shows what is\n",
               input, llvm::join(roots, " or "));
  }
};

struct CoverageCommand {
  using Row = Coverage::Row;
  std::vector<std::string> inputs;
  std::string order = "selected", never;
  bool json = false;
  TargetRequest request;
  CompileOptions options;

  /// Greater comes first.
  double rank(const Row& row) const {
    const std::map<std::string_view, double> figures = {{"matched", row.work.matched}, {"added", row.work.added},
                                                        {"selected", row.selected},    {"nodes", row.work.nodes},
                                                        {"time", row.work.seconds},    {"place", 0}};
    return figures.at(order);
  }

  bool is_shown(const Row& row) const {
    if (never.empty()) return json || row.work.matched != 0 || row.selected != 0;
    return row.selected == 0 && (never == "selected" || row.work.matched == 0);
  }

  static void print_json(std::span<const Row> rows) {
    llvm::json::Array entries;
    for (const Row& row : rows)
      entries.push_back(llvm::json::Object{{"name", llvm::StringRef(row.name)},
                                           {"kind", llvm::StringRef(name_of(row.kind))},
                                           {"place", valid_text(row.place)},
                                           {"matched", row.work.matched},
                                           {"added", row.work.added},
                                           {"selected", row.selected},
                                           {"nodes", row.work.nodes},
                                           {"seconds", row.work.seconds}});
    llvm::json::OStream(llvm::outs(), 1).value(llvm::json::Object{{"rules", std::move(entries)}});
    llvm::outs() << '\n';
  }

  static void print_table(std::span<const Row> rows) {
    fmt::print("{:>8} {:>8} {:>8} {:>8} {:>8}  rule\n", "matched", "added", "selected", "nodes", "ms");
    for (const Row& row : rows)
      fmt::print("{:8} {:8} {:8} {:8} {:8.2f}  {} ({})\n", row.work.matched, row.work.added, row.selected,
                 row.work.nodes, row.work.seconds * 1000, row.name, row.place);
  }

  void run() {
    request.rule_files = all_rule_files({}, request);
    Coverage coverage;
    options.inspect = [&](const Selection& selection) { coverage.add(selection); };
    bool has_failed = false;
    for (const std::string& path : bench::find_files(inputs)) {
      try {
        const TargetedModule source = read_file_for(path, request);
        coverage.add_library(source.library);
        has_failed |= !inspect_module(source, options);
      } catch (const RuleError&) {
        throw;
      } catch (const Error& error) {
        llvm::errs() << "egc: " << error.what() << '\n';
        has_failed = true;
      }
    }

    const std::vector<Row> all = coverage.rows();
    std::multimap<double, Row, std::greater<>> ranked;
    for (const Row& row : all)
      if (is_shown(row)) ranked.emplace(rank(row), row);
    const auto rows = llvm::to_vector_of<Row, 0>(llvm::make_second_range(ranked));
    json ? print_json(rows) : print_table(rows);
    if (!json)
      fmt::print("{} rules: {} matched, {} selected\n", all.size(),
                 std::ranges::count_if(all, [](const Row& row) { return row.work.matched != 0; }),
                 std::ranges::count_if(all, [](const Row& row) { return row.selected != 0; }));
    if (has_failed) throw CLI::RuntimeError(1);
  }
};

void add_why_not_command(CLI::App& rules) {
  const auto state = std::make_shared<WhyNotCommand>();
  CLI::App& command = *rules.add_subcommand("why-not", "Say what kept a rule from being selected in a file");
  command.add_option("rule", state->rule, "The rule's name")->required();
  command.add_option("file", state->input, "Text or bitcode")->required();
  command.add_option("-f,--function", state->function, "Look only at this function");
  command.add_option("-n", state->limit, "How many places to show, nearest first")
      ->check(CLI::PositiveNumber)
      ->capture_default_str();
  add_target_options(command, state->request);
  add_address_spaces_option(command, state->request);
  add_selection_options(command, state->options);
  command.callback([state] { state->run(); });
}

void add_coverage_command(CLI::App& rules) {
  const auto state = std::make_shared<CoverageCommand>();
  CLI::App& command = *rules.add_subcommand("coverage", "Count what each rule does in some files");
  command.add_option("files", state->inputs, "Text, bitcode, or folders of them")->required();
  command.add_option("--sort", state->order, "The column to sort by")
      ->check(CLI::IsMember({"matched", "added", "selected", "nodes", "time", "place"}))
      ->capture_default_str();
  command.add_option("--never", state->never, "List only the rules that were never matched, or never selected")
      ->check(CLI::IsMember({"matched", "selected"}));
  command.add_flag("--json", state->json, "Write JSON, with the rules that never matched too");
  add_target_options(command, state->request);
  add_address_spaces_option(command, state->request);
  add_selection_options(command, state->options);
  command.callback([state] { state->run(); });
}

} // namespace

void add_rule_use_commands(CLI::App& rules) {
  add_why_not_command(rules);
  add_coverage_command(rules);
}

} // namespace egc::cli
