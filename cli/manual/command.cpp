#include "cli/commands.h"
#include "cli/help.h"
#include "cli/manual/manual.h"
#include "core/system.h"

#include <llvm/ADT/StringExtras.h>

namespace egc::cli {

namespace {

/// llc's options for the target are usually written with one dash.
Words spellings_of(const CLI::Option& option) {
  Words words;
  for (const std::string& name : option.get_snames()) words.push_back('-' + name);
  for (const std::string& name : option.get_lnames()) {
    if (llvm::is_contained({"mtriple", "march", "mcpu", "mtune", "mattr", "filetype"}, name))
      words.push_back('-' + name);
    words.push_back("--" + name);
  }
  return words;
}

OptionOutline outline_of(const CLI::Option& option) {
  OptionOutline outline{.spellings = spellings_of(option), .description = option.get_description()};
  if (option.get_items_expected_max() == 0) return outline;
  const std::string type = option.get_type_name(); // Such as TEXT:{asm,obj,null}.
  outline.value_name = option.nonpositional() ? type.substr(0, type.find(':')) : option.get_name();
  if (const llvm::StringRef choices = llvm::StringRef(type).split('{').second.split('}').first; !choices.empty())
    for (const llvm::StringRef choice : llvm::split(choices, ',')) outline.choices.push_back(choice.str());
  return outline;
}

CommandOutline outline_of(const CLI::App& command, const Words& path) {
  const auto is_shown = [](const auto* each) { return !each->get_group().empty(); };
  CommandOutline outline{path, command.get_description(), std::string(examples_of(command))};
  for (const CLI::Option* option : command.get_options(is_shown)) outline.options.push_back(outline_of(*option));
  for (const CLI::App* each : command.get_subcommands(is_shown)) {
    Words longer = path;
    longer.push_back(each->get_name());
    outline.subcommands.push_back(outline_of(*each, longer));
  }
  return outline;
}

} // namespace

void add_manual_command(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("write-manual")->group("");
  const CLI::Option* folder = command.add_option("folder")->required();
  command.callback([&app, folder] {
    const CommandOutline program = outline_of(app, {});
    const std::string path = folder->as<std::string>();
    make_folder(path);
    write_file(path + "/egc.1", man_page(program));
    write_file(path + "/egc.bash", bash_completion(program));
    write_file(path + "/_egc", zsh_completion(program));
    write_file(path + "/egc.fish", fish_completion(program));
  });
}

} // namespace egc::cli
