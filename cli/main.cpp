#include "cli/commands.h"
#include "rules/compile.h"

#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>

namespace egc::cli {

void add_target_options(CLI::App& command, TargetRequest& request) {
  command.add_option("--mtriple", request.options.triple, "Target triple; by default the module's, or else x86-64");
  command.add_option("--march", request.architecture, "Architecture: amdgcn, r600 or x86-64");
  command.add_option("--mcpu", request.options.cpu, "CPU, such as gfx900, cypress or penryn");
  command.add_option("--mtune", request.options.tune, "CPU whose costs to use on x86-64, such as skylake or znver3");
  command.add_option("--mattr", request.options.features, "Features, such as +sse4.1,-flat-for-global")
      ->delimiter(',')
      ->allow_extra_args(false);
  command.add_option("--rules", request.rule_files, "A file of more rules, instructions or costs, proved on loading")
      ->type_name("FILE")
      ->allow_extra_args(false);
}

std::string read_assembly(const std::string& path) {
  const auto file = llvm::MemoryBuffer::getFileOrSTDIN(path);
  if (!file) throw Error("cannot read {}: {}", path, file.getError().message());
  llvm::StringRef text = (*file)->getBuffer();
  text.consume_front("\xef\xbb\xbf");
  std::string lines = text.str();
  std::erase(lines, '\r');
  return lines;
}

} // namespace egc::cli

namespace {

/// The arguments as CLI11 takes them: last first, and with two dashes on LLVM's long options.
std::vector<std::string> normalized(std::span<char*> arguments) {
  std::vector<std::string> result(arguments.rbegin(), arguments.rend());
  for (std::string& argument : result) {
    const bool is_long = argument.size() > 2 && argument[0] == '-' && std::islower(argument[1]) != 0 &&
                         std::isalpha(static_cast<unsigned char>(argument[2])) != 0;
    if (is_long) argument.insert(0, "-");
  }
  return result;
}

} // namespace

int main(int count, char** arguments) {
  CLI::App app("Compiles LLVM IR for AMD GCN, AMD Evergreen and x86-64 with proved rules.", "egc");
  app.set_version_flag("--version", "egc " EGC_VERSION);
  app.require_subcommand(1);
  egc::cli::add_compile_command(app);
  egc::cli::add_prove_command(app);
  egc::cli::add_rules_command(app);
  egc::cli::add_run_command(app);
  egc::cli::add_verify_command(app);
  egc::cli::add_compare_command(app, std::span(arguments, count));
  try {
    app.parse(normalized(std::span(arguments, count).subspan(1)));
    return 0;
  } catch (const CLI::RuntimeError& failure) {
    return failure.get_exit_code();
  } catch (const CLI::ParseError& usage) {
    return app.exit(usage) == 0 ? 0 : 2;
  } catch (const egc::RuleError& error) {
    llvm::errs() << error.what() << '\n';
    return 1;
  } catch (const egc::Error& error) {
    llvm::errs() << "egc: " << error.what() << '\n';
    return 1;
  }
}
