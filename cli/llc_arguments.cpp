#include "cli/llc_arguments.h"

#include <llvm/ADT/StringExtras.h>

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

} // namespace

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

} // namespace egc::cli
