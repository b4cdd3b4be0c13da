#pragma once

// The man page and the shells' completions, which the build writes from the options' definitions.

#include <string>
#include <vector>

namespace egc::cli {

using Words = std::vector<std::string>;

struct OptionOutline {
  Words spellings;        // None for a positional argument.
  std::string value_name; // Empty for a flag.
  Words choices;
  std::string description;
};

struct CommandOutline {
  Words path; // The words after "egc".
  std::string description, examples;
  std::vector<OptionOutline> options;
  std::vector<CommandOutline> subcommands;
};

std::string man_page(const CommandOutline& program);
std::string bash_completion(const CommandOutline& program);
std::string zsh_completion(const CommandOutline& program);
std::string fish_completion(const CommandOutline& program);

} // namespace egc::cli
