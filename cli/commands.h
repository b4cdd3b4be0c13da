#pragma once

#include "verify/backends.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

namespace egc {
struct CompileOptions;
}

namespace egc::cli {

struct CompileCommand;

/// Runs the subcommand that the command line names, reports its failure, and gives the exit status.
int run_program(std::span<char*> command_line, const std::function<void(CLI::App&)>& add_commands);

// Each adds one subcommand. Its callback throws an Error to fail with a message, or CLI::RuntimeError(1) without one.
void add_compare_command(CLI::App& app, std::span<char*> command_line);
void add_compile_command(CLI::App& app, const std::function<void(CompileCommand&)>& run_with_checks);
void add_manual_command(CLI::App& app);
void add_prove_command(CLI::App& app);
void add_rules_command(CLI::App& app);
void add_run_command(CLI::App& app);
void add_verify_command(CLI::App& app);

// The subcommands of `egc rules`.
void add_rule_file_commands(CLI::App& rules); // check, fmt, test and redundant
void add_rule_use_commands(CLI::App& rules);  // why-not and coverage

/// `egc compile` with the options that need Z3 or a simulator.
void compile_with_checks(CompileCommand& command);

/// Adds -mtriple, -march, -mcpu, -mtune, -mattr and --rules.
void add_target_options(CLI::App& command, TargetRequest& request);
/// For the commands that read IR.
void add_address_spaces_option(CLI::App& command, TargetRequest& request);
/// Adds -O and the options that turn rules off.
void add_selection_options(CLI::App& command, CompileOptions& options);
void add_jobs_option(CLI::App& command, unsigned& jobs, const char* description);
void add_assume_end_option(CLI::App& command, bool& assume_end);
void add_scalarize_option(CLI::App& command, TargetRequest& request);

/// These and the files of --rules, as paths that can be read more than once.
std::vector<std::string> all_rule_files(std::vector<std::string> files, const TargetRequest& request);
/// Null if neither -mtriple nor -march is given.
const Backend* named_backend(const TargetRequest& request);

} // namespace egc::cli
