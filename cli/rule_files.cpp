#include "cli/commands.h"

namespace egc::cli {

void add_rule_file_commands(CLI::App&) {}

} // namespace egc::cli
