#include "bench/progress.h"
#include "cli/commands.h"
#include "core/system.h"
#include "verify/prove/prover.h"
#include "verify/prove/report/json.h"
#include "verify/rule_files/rule_set.h"

#include <llvm/Support/raw_ostream.h>

#include <thread>

namespace egc::cli {

namespace {

using prove::Outcome;
using prove::Status;

constexpr auto watch_interval = std::chrono::milliseconds(200);

struct ProveCommand {
  std::vector<std::string> files;
  TargetRequest request;
  prove::Options options;
  bool shows_times = false, writes_json = false, watches = false;

  void set_shard(llvm::StringRef text) {
    const auto [index, count] = text.split('/');
    if (index.getAsInteger(10, options.shard) || count.getAsInteger(10, options.shards) || options.shard < 1 ||
        options.shard > options.shards)
      throw CLI::ValidationError("--shard", "expected I/N, with I from 1 to N");
    --options.shard;
  }

  std::vector<Outcome> prove() const {
    prove::Prover prover(options);
    for (const RuleSet& set : load_rule_sets(files, named_backend(request))) prover.add_files(set.library, set.files);
    if (files.empty()) prover.add_transfer_functions();
    const bench::Progress bar("Proving");
    std::size_t done = 0;
    return prover.run([&](const Outcome& outcome, std::size_t total) {
      if (outcome.verdict.status == Status::Failed && !writes_json) {
        bar.erase();
        llvm::outs() << outcome.diagnostic() << '\n';
        llvm::outs().flush();
      }
      ++done;
      if (!outcome.is_cached) bar.show(done, total);
    });
  }

  void summarize(std::vector<Outcome> outcomes) const {
    for (const Outcome& outcome : outcomes)
      if (outcome.verdict.status == Status::Assumed)
        llvm::outs() << outcome.place << ": note: " << outcome.name << ": assumed\n";
    std::ranges::sort(outcomes, {}, &Outcome::seconds);
    for (const Outcome& outcome : outcomes)
      if (shows_times && !outcome.is_cached)
        llvm::outs() << fmt::format("{:8.2f} s  {}  {}\n", outcome.seconds, outcome.name, outcome.place);
    llvm::outs() << fmt::format("{} proved, {} exhaustive, {} assumed, {} failed\n", count(outcomes, Status::Proved),
                                count(outcomes, Status::Exhaustive), count(outcomes, Status::Assumed),
                                count(outcomes, Status::Failed));
  }

  bool run_once() const {
    const std::vector<Outcome> outcomes = prove();
    if (outcomes.empty() && !options.only.empty() && options.shards == 1)
      throw Error("no name or place contains '{}'", options.only);
    if (writes_json)
      llvm::outs() << prove::as_json(outcomes) << '\n';
    else
      summarize(outcomes);
    return count(outcomes, Status::Failed) == 0;
  }

  /// Their texts, or why they cannot be read. An editor may save a file by replacing it, or twice in a second.
  std::vector<std::string> snapshot() const {
    std::vector<std::string> texts;
    for (const std::string& path : files) {
      try {
        texts.push_back(read_rule_file(path).text);
      } catch (const Error& error) {
        texts.emplace_back(error.what());
      }
    }
    return texts;
  }

  [[noreturn]] void watch() const {
    for (;;) {
      const std::vector<std::string> before = snapshot();
      llvm::errs() << "egc: proving\n";
      try {
        run_once();
      } catch (const Error& error) {
        llvm::errs() << error.what() << '\n';
      }
      llvm::outs().flush();
      llvm::errs() << "egc: waiting for a change\n";
      while (snapshot() == before) std::this_thread::sleep_for(watch_interval);
    }
  }

  void run() {
    files = all_rule_files(files, request);
    if (watches && files.empty()) throw CLI::ValidationError("--watch", "it needs rule files");
    if (watches) watch();
    if (!run_once()) throw CLI::RuntimeError(1);
  }
};

} // namespace

void add_prove_command(CLI::App& app) {
  const auto state = std::make_shared<ProveCommand>();
  CLI::App& command = *app.add_subcommand("prove", "Prove rule files or, with none, everything built in");
  command.add_option("files", state->files, "Rule files, which may use the generic rules and those of one target");
  add_target_options(command, state->request);
  add_jobs_option(command, state->options.jobs, "Proofs to run at once; one a core by default");
  command.add_flag("--cold", state->options.cold, "Prove again what the cache holds");
  command.add_option("--only", state->options.only, "Prove only what has this text in its name or its place");
  command
      .add_option_function<std::string>(
          "--shard", [state](const std::string& text) { state->set_shard(text); }, "Prove only the Ith of N shares")
      ->type_name("I/N");
  command.add_option("--budget", state->options.budget, "Z3's resource limit for one query")
      ->check(CLI::PositiveNumber)
      ->capture_default_str();
  command.add_flag("--times", state->shows_times, "List the processor time that each proof took, slowest last");
  command.add_flag("--json", state->writes_json, "Print the outcomes as JSON");
  command.add_flag("--watch", state->watches, "Prove the files again whenever one changes");
  command.add_option("--emit-smt", state->options.smt_folder, "Write each query to this folder as SMT-LIB")
      ->type_name("DIR");
  command.callback([state] { state->run(); });
}

} // namespace egc::cli
