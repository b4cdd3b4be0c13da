#include "cli/commands.h"
#include "cli/help.h"
#include "cli/llc_arguments.h"
#include "core/fatal.h"
#include "rules/compile.h"

#include <llvm/Support/BuryPointer.h>
#include <llvm/Support/raw_ostream.h>

namespace egc::cli {

namespace {

int run_command(CLI::App& app, std::span<char*> arguments) try {
  app.parse(normalized(app, arguments));
  return 0;
} catch (const CLI::RuntimeError& failure) {
  return failure.get_exit_code();
} catch (const CLI::ParseError& usage) {
  return app.exit(usage) == 0 ? 0 : 2;
} catch (const RuleError& error) {
  llvm::errs() << error.what() << '\n';
  return 1;
} catch (const std::exception& error) {
  llvm::errs() << "egc: " << error.what() << '\n';
  return 1;
}

/// Commands print through LLVM's stream and through C's.
bool flush_output() {
  llvm::outs().flush();
  std::error_code failure = llvm::outs().error();
  llvm::outs().clear_error();
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
    failure = {errno != 0 ? errno : EIO, std::generic_category()};
  if (failure) llvm::errs() << "egc: cannot write to standard output: " << failure.message() << '\n';
  return !failure;
}

} // namespace

int run_program(std::span<char*> command_line, const std::function<void(CLI::App&)>& add_commands) {
  report_fatal_errors();
  // Never freed, since the process is about to end.
  CLI::App& app = *new CLI::App("Compiles LLVM IR for AMD GCN, AMD Evergreen and x86-64 with proved rules.", "egc");
  llvm::BuryPointer(&app);
  app.set_version_flag("--version", "egc " EGC_VERSION);
  app.formatter(std::make_shared<HelpFormatter>());
  app.require_subcommand(1);
  add_commands(app);
  const int status = run_command(app, command_line.subspan(1));
  return flush_output() ? status : 1;
}

} // namespace egc::cli
