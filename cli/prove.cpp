#include "cli/commands.h"
#include "core/error.h"
#include "rules/compile.h"
#include "verify/prove/prover.h"

#include <fmt/core.h>

namespace egc::cli {

namespace {

using prove::Outcome;
using prove::Status;

struct ProveCommand {
  std::vector<std::string> files;
  TargetRequest request;
  prove::Options options;
  bool shows_times = false;

  bool names_target() const { return !request.architecture.empty() || !request.options.triple.empty(); }

  void add_files(prove::Prover& prover) const {
    const Library& base = (names_target() ? backend_for(request) : *all_backends()[0]).library();
    std::vector<RuleSource> sources;
    for (const SourceFile& file : base.files) {
      const std::string_view path = base[file.path];
      // A built-in file gives way to its edited source.
      const bool is_given = std::ranges::any_of(files, [&](const std::string& given) { return given.ends_with(path); });
      if (!is_given && (names_target() || path.starts_with("rules/generic/")))
        sources.push_back({std::string(path), std::string(base[file.text])});
    }
    const unsigned first_file = sources.size();
    for (const std::string& path : files) sources.push_back(read_rule_file(path));
    prover.add_library(Library::own(compile_rules(sources)), first_file);
  }

  void add_built_in(prove::Prover& prover) const {
    for (const Backend* backend : all_backends())
      if (!names_target() || backend == &backend_for(request)) prover.add_library(backend->library());
    prover.add_transfer_functions();
  }

  void run() const {
    prove::Prover prover(options);
    files.empty() ? add_built_in(prover) : add_files(prover);
    std::vector<Outcome> outcomes = prover.run([](const Outcome& outcome) {
      fmt::print("{}: {}: {}\n", outcome.place, outcome.name, outcome.verdict.reason);
      std::fflush(stdout);
    });
    if (outcomes.empty() && !options.only.empty()) throw Error("no name or place contains '{}'", options.only);

    for (const Outcome& outcome : outcomes)
      if (outcome.verdict.status == Status::Assumed) fmt::print("{}: {}: assumed\n", outcome.place, outcome.name);
    std::ranges::sort(outcomes, {}, &Outcome::seconds);
    for (const Outcome& outcome : outcomes)
      if (shows_times && !outcome.is_cached)
        fmt::print("{:8.2f} s  {}  {}\n", outcome.seconds, outcome.name, outcome.place);
    auto count = [&](Status status) {
      return std::ranges::count(outcomes, status, [](const Outcome& outcome) { return outcome.verdict.status; });
    };
    fmt::print("{} proved, {} exhaustive, {} assumed, {} failed\n", count(Status::Proved), count(Status::Exhaustive),
               count(Status::Assumed), count(Status::Failed));
    if (count(Status::Failed) != 0) throw CLI::RuntimeError(1);
  }
};

} // namespace

void add_prove_command(CLI::App& app) {
  const auto state = std::make_shared<ProveCommand>();
  CLI::App& command = *app.add_subcommand("prove", "Prove rule files or, with none, everything built in");
  command.add_option("rules", state->files, "Rule files, which may use the generic rules and those of a named target");
  add_target_options(command, state->request);
  command.add_option("-j", state->options.jobs, "Proofs to run at once; one a core by default")
      ->check(CLI::Range(1, 1024));
  command.add_flag("--cold", state->options.cold, "Prove again what the cache holds");
  command.add_option("--only", state->options.only, "Prove only what has this text in its name or its place");
  command.add_option("--budget", state->options.budget, "Z3's resource limit for one query")
      ->check(CLI::PositiveNumber)
      ->capture_default_str();
  command.add_flag("--times", state->shows_times, "List the processor time that each proof took, slowest last");
  command.callback([state] { state->run(); });
}

} // namespace egc::cli
