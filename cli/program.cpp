#include "cli/commands.h"
#include "cli/help.h"
#include "core/fatal.h"
#include "rules/compile.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BuryPointer.h>
#include <llvm/Support/raw_ostream.h>

namespace egc::cli {

namespace {

bool is_ignored(llvm::StringRef option) {
  const std::string_view setting = option.ltrim('-');
  return llvm::is_contained(ignored_options, setting) ||
         llvm::is_contained(ignored_options, setting.substr(0, setting.find('=')));
}

/// With two dashes on a long option, and no `=` after a short one.
std::string respelt(std::string option) {
  if (option.size() > 3 && option[2] == '=') return option.erase(2, 1);
  const bool is_long =
      option.size() > 2 && llvm::isLower(option[1]) && (llvm::isAlpha(option[2]) || option.starts_with("-x86"));
  return is_long ? '-' + option : option;
}

/// LLVM's way to write arguments, as CLI11 takes them: last first.
std::vector<std::string> normalized(const CLI::App& program, std::span<char*> arguments) {
  std::vector<std::string> result;
  const CLI::App* command = &program;
  bool has_options = true, is_value = false;
  for (const std::string argument : arguments) {
    has_options &= argument != "--";
    if (std::exchange(is_value, false) || !has_options) {
      result.push_back(argument);
    } else if (!argument.starts_with('-')) {
      const auto named = command->get_subcommands([&](const CLI::App* each) { return each->check_name(argument); });
      if (!named.empty()) command = named[0];
      result.push_back(argument);
    } else if (command->get_name() != "compile" || !is_ignored(argument)) {
      std::string& name = result.emplace_back(respelt(argument));
      // CLI11 would take the next argument in place of an empty value.
      const bool has_empty_value = name.find('=') == name.size() - 1;
      if (has_empty_value) name.pop_back();
      const CLI::Option* option = command->get_option_no_throw(name);
      const bool takes_value = option != nullptr && option->get_items_expected_max() > 0;
      if (takes_value && has_empty_value) result.emplace_back();
      is_value = takes_value && !has_empty_value;
    }
  }
  std::ranges::reverse(result);
  return result;
}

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
