#include "cli/commands.h"

/// jemalloc's options. By default it gives large blocks back at once, and each new solver would fault them in again.
extern "C" const char* const malloc_conf = "oversize_threshold:0";

int main(int count, char** arguments) {
  using namespace egc::cli;
  const std::span command_line(arguments, count);
  return run_program(command_line, [&](CLI::App& app) {
    add_compile_command(app, compile_with_checks);
    add_prove_command(app);
    add_rules_command(app);
    add_run_command(app);
    add_verify_command(app);
    add_compare_command(app, command_line);
    add_manual_command(app);
  });
}
