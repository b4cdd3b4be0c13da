#include "bench/flags.h"
#include "bench/output/table.h"
#include "cli/manual/manual.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

namespace egc::cli {

namespace {

using bench::shell_word;

/// Each comes after its subcommands, since a shell takes the first pattern that fits.
std::vector<const CommandOutline*> commands_under(const CommandOutline& command) {
  std::vector<const CommandOutline*> all;
  for (const CommandOutline& each : command.subcommands) llvm::append_range(all, commands_under(each));
  all.push_back(&command);
  return all;
}

/// The words that follow "egc", with a space after each.
std::string typed_words(const CommandOutline& command) {
  return command.path.empty() ? "" : llvm::join(command.path, " ") + ' ';
}

std::string subcommand_names(const CommandOutline& command) {
  return llvm::join(llvm::map_range(command.subcommands, [](const auto& each) { return each.path.back(); }), " ");
}

std::string zsh_specification(const OptionOutline& option, const std::string& name) {
  const std::string help = bench::escaped(option.description, {{']', "\\]"}});
  if (option.value_name.empty()) return fmt::format("{}[{}]", name, help);
  return fmt::format("*{}{}[{}]:value:{}", name, name.size() == 2 ? '+' : '=', help,
                     option.choices.empty() ? "_files" : '(' + llvm::join(option.choices, " ") + ')');
}

std::string fish_specification(const OptionOutline& option) {
  std::string text;
  for (const llvm::StringRef name : option.spellings)
    text += (name.starts_with("--") ? " -l " : name.size() == 2 ? " -s " : " -o ") + name.ltrim('-').str();
  if (!option.value_name.empty())
    text += option.choices.empty() ? " -r" : " -x -a " + shell_word(llvm::join(option.choices, " "));
  return text + " -d " + shell_word(option.description);
}

} // namespace

std::string bash_completion(const CommandOutline& program) {
  std::string cases;
  for (const CommandOutline* command : commands_under(program)) {
    Words options;
    std::string choices;
    for (const OptionOutline& option : command->options) {
      llvm::append_range(options, option.spellings);
      if (!option.choices.empty())
        choices += fmt::format("      {}) words={} ;;\n", llvm::join(option.spellings, " | "),
                               shell_word(llvm::join(option.choices, " ")));
    }
    cases += fmt::format("  '{}'*)\n    words='{}' options='{}'\n    case $previous in\n{}    esac ;;\n",
                         typed_words(*command), subcommand_names(*command), llvm::join(options, " "), choices);
  }
  return R"(_egc() {
  local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} words options
  [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
  [[ $word == = ]] && word=
  case "${COMP_WORDS[*]:1:COMP_CWORD-1} " in
)" + cases +
         R"(  esac
  [[ $word == -* ]] && words=$options
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}
complete -o default -F _egc egc
)";
}

std::string zsh_completion(const CommandOutline& program) {
  std::string cases;
  for (const CommandOutline* command : commands_under(program)) {
    cases += fmt::format("'{0}'*)\n  shift {1} words; (( CURRENT -= {1} ))\n  _arguments", typed_words(*command),
                         command->path.size());
    for (const OptionOutline& option : command->options)
      for (const std::string& name : option.spellings)
        cases += " \\\n    " + shell_word(zsh_specification(option, name));
    cases +=
        fmt::format(" \\\n    '{}' ;;\n",
                    command->subcommands.empty() ? "*:file:_files" : "1:command:(" + subcommand_names(*command) + ')');
  }
  return "#compdef egc\ncase \"${words[2,CURRENT-1]} \" in\n" + cases + "esac\n";
}

std::string fish_completion(const CommandOutline& program) {
  std::string out = R"(function __egc_words_match
  string match -q -- $argv (string join ' ' -- (commandline -opc)[2..] '' '')
end
)";
  for (const CommandOutline* command : commands_under(program)) {
    // Only a command with no subcommands goes on past its name.
    const std::string start = fmt::format("complete -c egc -n \"__egc_words_match '{}{}'\"", typed_words(*command),
                                          command->subcommands.empty() ? '*' : ' ');
    for (const CommandOutline& each : command->subcommands)
      out += fmt::format("{} -f -a {} -d {}\n", start, each.path.back(), shell_word(each.description));
    for (const OptionOutline& option : command->options)
      if (!option.spellings.empty()) out += start + fish_specification(option) + '\n';
  }
  return out;
}

} // namespace egc::cli
