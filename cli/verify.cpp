#include "cli/commands.h"
#include "core/system.h"
#include "isel/explain/text.h"
#include "isel/pipeline.h"
#include "verify/validate/validator.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>

#include <map>

namespace egc::cli {

namespace {

using validate::Status;

struct VerifyCommand {
  std::string input, assembly_path;
  TargetRequest request;
  validate::Options options;

  std::vector<validate::Verdict> validate_own_code(const TargetedModule& source) const {
    const CompiledModule compiled =
        compile_module(source.module, source.backend, source.library, {.target = source.options, .keep_going = true});
    std::vector<validate::Verdict> verdicts = validate::validate_module(source, compiled.assembly, options);
    for (unsigned i = 0; i < verdicts.size(); ++i)
      if (const std::string* error = compiled.error_of(source.module, i)) verdicts[i] = {Status::Unsupported, *error};
    return verdicts;
  }

  void run() {
    if (input == "-" && assembly_path == "-") throw CLI::ValidationError("only one file can be standard input");
    options.is_own_code = assembly_path.empty();
    const TargetedModule source = read_file_for(input, request);
    const std::vector<validate::Verdict> verdicts =
        assembly_path.empty() ? validate_own_code(source)
                              : validate::validate_module(source, read_text_file(assembly_path), options);
    std::map<Status, unsigned> counts;
    for (unsigned i = 0; i < verdicts.size(); ++i) {
      if (!validate::has_own_code(source, i)) continue;
      const auto& [status, detail, assumed] = verdicts[i];
      ++counts[status];
      llvm::outs() << one_line(source.module.name(i)) << ": " << name_of(status)
                   << (assumed.empty() ? "" : ", assuming ") << llvm::join(assumed, ", ")
                   << (detail.empty() ? "" : ": ") << detail << '\n';
    }

    llvm::outs() << fmt::format("{} proved, {} tested, {} refuted, {} unsupported\n", counts[Status::Proved],
                                counts[Status::Tested], counts[Status::Refuted], counts[Status::Unsupported]);
    if (counts[Status::Refuted] + counts[Status::Unsupported] > 0) throw CLI::RuntimeError(1);
  }
};

} // namespace

void add_verify_command(CLI::App& app) {
  const auto state = std::make_shared<VerifyCommand>();
  CLI::App& command = *app.add_subcommand("verify", "Validate assembly against the IR");
  command.add_option("file", state->input, "Text or bitcode")->required();
  command.add_option("assembly", state->assembly_path, "Any compiler's assembly for it; egc's own by default");
  add_target_options(command, state->request);
  add_address_spaces_option(command, state->request);
  add_scalarize_option(command, state->request);
  add_assume_end_option(command, state->options.run.assume_end);
  add_jobs_option(command, state->options.jobs, "Functions to validate at once; one a core by default");
  command.add_option("--budget", state->options.budget, "The solvers' limit on work for one query")
      ->check(CLI::PositiveNumber)
      ->capture_default_str();
  command.callback([state] { state->run(); });
}

} // namespace egc::cli
