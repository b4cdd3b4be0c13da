// The man page and the shells' completions, which the build writes from the options' definitions.

#include "bench/flags.h"
#include "bench/output/table.h"
#include "cli/commands.h"
#include "cli/help.h"
#include "core/system.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

namespace egc::cli {

namespace {

using bench::escaped, bench::shell_word, llvm::StringRef;
using Words = std::vector<std::string>;

std::vector<const CLI::App*> subcommands_of(const CLI::App& command) {
  return command.get_subcommands([](const CLI::App* each) { return !each->get_group().empty(); });
}

/// Each comes after its subcommands.
std::vector<const CLI::App*> commands_under(const CLI::App& command) {
  std::vector<const CLI::App*> all;
  for (const CLI::App* each : subcommands_of(command)) llvm::append_range(all, commands_under(*each));
  all.push_back(&command);
  return all;
}

std::vector<const CLI::Option*> options_of(const CLI::App& command, bool with_positionals = false) {
  return command.get_options([&](const CLI::Option* each) {
    return !each->get_group().empty() && (with_positionals || each->nonpositional());
  });
}

bool takes_value(const CLI::Option& option) {
  return option.get_items_expected_max() > 0;
}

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

/// With spaces between. CLI11 lists them in braces.
std::string choices_of(const CLI::Option& option) {
  return escaped(StringRef(option.get_type_name()).split('{').second.split('}').first, {{',', " "}});
}

std::string roff(StringRef text) {
  return "\\&" + escaped(text, {{'\\', "\\e"}, {'-', "\\-"}, {'\'', "\\(aq"}, {'`', "\\(ga"}});
}

void describe_in_roff(const CLI::App& command, std::string& out) {
  out +=
      fmt::format(".SS \"{}\"\n{}.\n", roff(full_name(command)), roff(StringRef(command.get_description()).rtrim('.')));
  for (const CLI::Option* option : options_of(command, true)) {
    if (option == command.get_help_ptr() && command.get_parent() != nullptr) continue;
    const std::string choices = choices_of(*option), type = StringRef(option->get_type_name()).split(':').first.str();
    const std::string heading =
        option->nonpositional() ? fmt::format("\\fB{}\\fR \\fI{}\\fR", roff(llvm::join(spellings_of(*option), ", ")),
                                              roff(!takes_value(*option) ? ""
                                                   : choices.empty()     ? type
                                                                         : escaped(choices, {{' ', "|"}})))
                                : fmt::format("\\fI{}\\fR", roff(option->get_name()));
    out += fmt::format(".TP\n{}\n{}\n", heading, roff(option->get_description()));
  }
  out += ".PP\nExamples:\n.RS\n.EX\n";
  for (const StringRef line : llvm::split(examples_of(command), '\n')) out += roff(line) + '\n';
  out += ".EE\n.RE\n";
  for (const CLI::App* each : subcommands_of(command)) describe_in_roff(*each, out);
}

std::string man_page(const CLI::App& program) {
  std::string out = R"(.TH EGC 1 "" "egc )" EGC_VERSION R"(" "User Commands"
.nh
.ad l
.SH NAME
egc \- compile LLVM IR with proved rules
.SH SYNOPSIS
\fBegc\fR \fIcommand\fR [\fIoption\fR...] [\fIfile\fR...]
.SH DESCRIPTION
egc takes the place of llc. It reads LLVM IR as text or bitcode, and the file \- is standard input.
Long options take one dash or two.
.SH COMMANDS
)";
  describe_in_roff(program, out);
  out += ".SH \"IGNORED OPTIONS\"\n\\fBegc compile\\fR accepts these options of llc, which change nothing:\n";
  out += roff(fmt::format("-{}.", fmt::join(ignored_options, ", -")));
  return out + R"(
.SH "EXIT STATUS"
0 for success, 1 for bad input or a failed proof or check, and 2 for bad usage.
.SH FILES
.TP
.I $XDG_CACHE_HOME/egc/proofs
The cache of proofs, by default under ~/.cache. It may be deleted.
.SH "SEE ALSO"
.BR llc (1),
and the manual in share/doc/egc.
)";
}

/// The pattern for the words that follow "egc", with a space after each.
std::string shell_pattern(const CLI::App& command) {
  return shell_word((full_name(command) + ' ').substr(std::strlen("egc "))) + '*';
}

std::string bash_completion(const CLI::App& program) {
  std::string cases;
  for (const CLI::App* command : commands_under(program)) {
    Words names, options;
    std::string choices;
    for (const CLI::App* each : subcommands_of(*command)) names.push_back(each->get_name());
    for (const CLI::Option* option : options_of(*command)) {
      llvm::append_range(options, spellings_of(*option));
      if (const std::string values = choices_of(*option); !values.empty())
        choices += fmt::format("      {}) words={} ;;\n", llvm::join(spellings_of(*option), " | "), shell_word(values));
    }
    cases += fmt::format("  {})\n    words='{}' options='{}'\n    case $previous in\n{}    esac ;;\n",
                         shell_pattern(*command), llvm::join(names, " "), llvm::join(options, " "), choices);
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

std::string zsh_completion(const CLI::App& program) {
  std::string cases;
  for (const CLI::App* command : commands_under(program)) {
    const auto depth = llvm::count(full_name(*command), ' ');
    cases +=
        fmt::format("{})\n  shift {} words; (( CURRENT -= {} ))\n  _arguments", shell_pattern(*command), depth, depth);
    for (const CLI::Option* option : options_of(*command))
      for (const std::string& name : spellings_of(*option)) {
        const std::string values = choices_of(*option), help = escaped(option->get_description(), {{']', "\\]"}});
        cases += " \\\n    " + shell_word(!takes_value(*option)
                                              ? fmt::format("{}[{}]", name, help)
                                              : fmt::format("*{}{}[{}]:value:{}", name, name.size() == 2 ? '+' : '=',
                                                            help, values.empty() ? "_files" : '(' + values + ')'));
      }
    Words names;
    for (const CLI::App* each : subcommands_of(*command)) names.push_back(each->get_name());
    cases += fmt::format(" \\\n    '{}' ;;\n",
                         names.empty() ? "*:file:_files" : fmt::format("1:command:({})", llvm::join(names, " ")));
  }
  return "#compdef egc\ncase \"${words[2,CURRENT-1]} \" in\n" + cases + "esac\n";
}

std::string fish_completion(const CLI::App& program) {
  std::string out = R"(function __egc_words_match
  string match -q -- $argv (string join ' ' -- (commandline -opc)[2..] '' '')
end
)";
  for (const CLI::App* command : commands_under(program)) {
    // Only a command with no subcommands goes on past its name.
    const std::string words = (full_name(*command) + ' ').substr(std::strlen("egc "));
    const std::string start = fmt::format("complete -c egc -n \"__egc_words_match '{}{}'\"", words,
                                          subcommands_of(*command).empty() ? '*' : ' ');
    for (const CLI::App* each : subcommands_of(*command))
      out += fmt::format("{} -f -a {} -d {}\n", start, each->get_name(), shell_word(each->get_description()));
    for (const CLI::Option* option : options_of(*command)) {
      out += start;
      for (const StringRef name : spellings_of(*option))
        out += (name.starts_with("--") ? " -l " : name.size() == 2 ? " -s " : " -o ") + name.ltrim('-').str();
      const std::string values = choices_of(*option);
      if (takes_value(*option)) out += values.empty() ? " -r" : " -x -a " + shell_word(values);
      out += " -d " + shell_word(option->get_description()) + '\n';
    }
  }
  return out;
}

} // namespace

void add_manual_command(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("write-manual")->group("");
  const CLI::Option* folder = command.add_option("folder")->required();
  command.callback([&app, folder] {
    const std::string path = folder->as<std::string>();
    make_folder(path);
    write_file(path + "/egc.1", man_page(app));
    write_file(path + "/egc.bash", bash_completion(app));
    write_file(path + "/_egc", zsh_completion(app));
    write_file(path + "/egc.fish", fish_completion(app));
  });
}

} // namespace egc::cli
