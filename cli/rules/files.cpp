// egc rules check, fmt, test and redundant.

#include "bench/inputs.h"
#include "cli/commands.h"
#include "core/system.h"
#include "rules/format.h"
#include "verify/prove/prover.h"
#include "verify/rule_files/redundancy.h"
#include "verify/rule_files/witness_runner.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>

namespace egc::cli {

namespace {

struct FormatCommand {
  std::vector<std::string> files;
  bool only_checks = false;

  bool format_file(const std::string& path) const {
    const RuleSource source = path == "-" ? RuleSource{"<stdin>", read_text_file(path)} : read_rule_file(path);
    const std::string formatted = format_rules(source);
    if (!only_checks && (formatted != source.text || path == "-")) write_file(path, formatted);
    if (!only_checks || formatted == source.text) return true;
    const std::size_t offset = std::ranges::mismatch(source.text, formatted).in1 - source.text.begin();
    llvm::errs() << describe_place(source.path, source.text, offset) << ": error: `egc rules fmt` would change this\n";
    return false;
  }

  void run() const {
    bool has_failed = false;
    for (const std::string& path : files) {
      try {
        has_failed |= !format_file(path);
      } catch (const RuleError& error) {
        llvm::errs() << error.what() << '\n';
        has_failed = true;
      }
    }
    if (has_failed) throw CLI::RuntimeError(1);
  }
};

/// Files that need only the generic rules are tested on every target.
std::vector<RuleSet> sets_to_test(const std::vector<std::string>& files, const TargetRequest& request) {
  std::vector<RuleSet> sets = load_rule_sets(files, named_backend(request));
  if (sets[0].backend != nullptr) return sets;
  sets.clear();
  for (const Backend* backend : all_backends()) {
    try {
      sets.push_back(load_rule_sets(files, backend)[0]);
    } catch (const RuleError&) {
      if (sets.empty() && backend == all_backends().back()) throw; // A target may have taken one of their names.
    }
  }
  return sets;
}

/// As `sets_to_test`. It reports the proofs that fail, and then throws.
std::vector<RuleSet> proved_sets(const std::vector<std::string>& files, const TargetRequest& request) {
  std::vector<RuleSet> sets = sets_to_test(files, request);
  if (files.empty()) return sets;
  prove::Prover prover({});
  for (const RuleSet& set : sets) prover.add_files(set.library, set.files);
  bool has_failed = false;
  for (const prove::Outcome& outcome : prover.run()) {
    if (outcome.verdict.status != prove::Status::Failed) continue;
    llvm::outs() << outcome.diagnostic() << '\n';
    has_failed = true;
  }
  if (has_failed) throw CLI::RuntimeError(1);
  return sets;
}

struct TestCommand {
  std::vector<std::string> files;
  TargetRequest request;
  std::string only;
  bool shows_code = false, needs_all = false;

  /// Gives the number that failed.
  std::size_t print(std::span<const TestOutcome> outcomes) const {
    std::size_t failed = 0;
    for (const auto& [place, name, failure, details, selected, why_not_run, program] : outcomes) {
      failed += !failure.empty();
      if (!failure.empty())
        llvm::outs() << place << ": error: " << name << ": " << failure << details << '\n';
      else if (shows_code)
        llvm::outs() << place << ": note: " << name
                     << (why_not_run.empty() ? ": passed" : ": compiled, but not run: " + why_not_run) << details
                     << '\n';
    }
    return failed;
  }

  void run() const {
    const std::vector<RuleSet> sets = proved_sets(all_rule_files(files, request), request);
    const std::vector<TestOutcome> outcomes = run_rule_tests(sets, request.options, only);
    const auto [witnesses, missed] = run_witnesses(sets, request.options, only, outcomes);
    if (outcomes.empty() && witnesses.empty() && missed.empty() && !only.empty())
      throw Error("no test's subject or place contains '{}'", only);
    const std::size_t failed = print(outcomes) + print(witnesses);
    for (const auto& [name, place] : missed)
      llvm::outs() << place << (needs_all ? ": error: " : ": warning: ") << "no test selects '" << name
                   << "', and none could be derived; write one below it\n";
    llvm::outs() << outcomes.size() + witnesses.size() - failed << " passed, " << failed << " failed\n";
    if (failed > 0 || (needs_all && !missed.empty())) throw CLI::RuntimeError(1);
  }
};

struct RedundantCommand {
  std::vector<std::string> inputs;
  TargetRequest request;
  std::string only;

  void run() const {
    const std::vector<RuleSet> sets = proved_sets(all_rule_files({}, request), request);
    std::vector<std::string> modules;
    for (const std::string& path : bench::find_files(inputs)) modules.push_back(read_file(path));
    const std::vector<RedundantRule> found = find_redundant_rules(sets, request.options, only, modules);
    for (const auto& [place, name, trials, substitutes] : found) {
      llvm::outs() << place << ": error: '" << name << "' gains nothing in the " << trials
                   << " programs where it fires";
      llvm::outs() << (substitutes.empty() ? "" : "; in its place: ") << llvm::join(substitutes, ", ") << '\n';
    }
    llvm::outs() << found.size() << " redundant\n";
    if (!found.empty()) throw CLI::RuntimeError(1);
  }
};

void add_check_command(CLI::App& rules) {
  const auto files = std::make_shared<std::vector<std::string>>();
  const auto request = std::make_shared<TargetRequest>();
  CLI::App& command = *rules.add_subcommand("check", "Report the faults of syntax, names and types in rule files");
  command.add_option("files", *files, "Rule files")->required();
  add_target_options(command, *request);
  command.callback([=] { load_rule_sets(all_rule_files(*files, *request), named_backend(*request)); });
}

void add_format_command(CLI::App& rules) {
  const auto state = std::make_shared<FormatCommand>();
  CLI::App& command = *rules.add_subcommand("fmt", "Lay out rule files in place");
  command.add_option("files", state->files, "Rule files, or - to filter standard input")->required();
  command.add_flag("--check", state->only_checks, "Change nothing, and fail if a file would change");
  command.callback([state] { state->run(); });
}

void add_test_command(CLI::App& rules) {
  const auto state = std::make_shared<TestCommand>();
  CLI::App& command = *rules.add_subcommand("test", "Run the tests in rule files or, with none, in the built-in ones");
  command.add_option("files", state->files, "Rule files, which are proved first");
  add_target_options(command, state->request);
  command.add_option("--only", state->only, "Run only the tests with this text in their subject or their place");
  command.add_flag("--show", state->shows_code, "Show the IR, the code and the rules of tests that pass too");
  command.add_flag("--strict", state->needs_all, "Fail if some rule is selected by no test");
  command.callback([state] { state->run(); });
}

void add_redundant_command(CLI::App& rules) {
  const auto state = std::make_shared<RedundantCommand>();
  CLI::App& command = *rules.add_subcommand("redundant", "List the rules without which no code gets worse");
  command.add_option("files", state->inputs, "IR, or folders of it, to try besides the rules' tests and witnesses");
  add_target_options(command, state->request);
  command.add_option("--only", state->only, "Try only the rules with this text in their name or their place");
  command.callback([state] { state->run(); });
}

} // namespace

void add_rule_file_commands(CLI::App& rules) {
  add_check_command(rules);
  add_format_command(rules);
  add_test_command(rules);
  add_redundant_command(rules);
}

} // namespace egc::cli
