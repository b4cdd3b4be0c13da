#include "cli/commands.h"
#include "core/system.h"
#include "isel/pipeline.h"

#include <llvm/TargetParser/Host.h>

#include <map>

namespace egc::cli {

void add_selection_options(CLI::App& command, CompileOptions& options) {
  command.add_option("-O", options.level, "0 and 1 trade code for time; 3 searches for the cheapest cover")
      ->check(CLI::Range(0, 3));
  const std::map<std::string, ExtractorChoice> extractors{
      {"tree", ExtractorChoice::Tree}, {"dag", ExtractorChoice::Dag}, {"exact", ExtractorChoice::Exact}};
  command
      .add_option_function<std::string>(
          "--extractor", [&options, extractors](const std::string& name) { options.extractor = extractors.at(name); },
          "How to choose a cover; by default exact at -O3, and otherwise dag")
      ->check(CLI::IsMember(extractors));
  command.add_option("--disable-rule", options.disabled_rules, "Keep the rules of these names from firing")
      ->delimiter(',')
      ->allow_extra_args(false);
  command.add_option("--disable-file", options.disabled_files, "The same for a rule file or folder, such as masks.egr")
      ->allow_extra_args(false);
  command.add_flag("--no-saturation{false}", options.saturate,
                   "The same for each `rule` that does not give an instruction");
}

void add_target_options(CLI::App& command, TargetRequest& request) {
  command.add_option("--mtriple", request.options.triple, "Target triple; by default the module's, or else x86-64");
  command.add_option("--march", request.architecture, "Architecture: amdgcn, r600 or x86-64");
  const auto resolve_native = [](const std::string& cpu) {
    return cpu == "native" ? llvm::sys::getHostCPUName().str() : cpu;
  };
  command.add_option("--mcpu", request.options.cpu, "CPU, such as gfx900, cypress, penryn or native")
      ->transform(resolve_native);
  command.add_option("--mtune", request.options.tune, "CPU whose costs to use on x86-64, such as skylake or znver3")
      ->transform(resolve_native);
  const auto set_features = [&request](std::vector<std::string> features) {
    std::erase(features, "");
    request.options.features = std::move(features);
  };
  command
      .add_option_function<std::vector<std::string>>("--mattr", set_features,
                                                     "Features, such as +sse4.1,-flat-for-global")
      ->delimiter(',')
      ->allow_extra_args(false);
  command.add_option("--rules", request.rule_files, "A file of more rules, instructions or costs, proved on loading")
      ->type_name("FILE")
      ->allow_extra_args(false);
}

void add_address_spaces_option(CLI::App& command, TargetRequest& request) {
  command
      .add_option("--address-spaces", request.address_spaces,
                  "How AMDGPU IR numbers them; by default, as its data layout shows")
      ->check(CLI::IsMember({"current", "llvm6", "amdgiz"}));
}

void add_jobs_option(CLI::App& command, unsigned& jobs, const char* description) {
  command.add_option("-j", jobs, description)->check(CLI::Range(1, 1024));
}

void add_assume_end_option(CLI::App& command, bool& assume_end) {
  command.add_flag("--assume-end", assume_end, "On Evergreen, take a trailing RETURN as the program's end");
}

void add_scalarize_option(CLI::App& command, TargetRequest& request) {
  command.add_flag("--amdgpu-scalarize-global-loads", request.options.scalarize_global_loads,
                   "With =false, keep global loads off the scalar unit");
}

std::vector<std::string> all_rule_files(std::vector<std::string> files, const TargetRequest& request) {
  files.insert(files.end(), request.rule_files.begin(), request.rule_files.end());
  std::ranges::transform(files, files.begin(), rereadable);
  return files;
}

const Backend* named_backend(const TargetRequest& request) {
  return request.architecture.empty() && request.options.triple.empty() ? nullptr : &backend_for(request);
}

} // namespace egc::cli
