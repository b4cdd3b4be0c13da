#pragma once

#include <CLI/App.hpp>
#include <CLI/Formatter.hpp>

namespace egc::cli {

/// Command lines, each on a line.
std::string_view examples_of(const CLI::App& command);

/// Ends each command's help with its examples.
class HelpFormatter final : public CLI::Formatter {
public:
  std::string make_footer(const CLI::App* command) const override;
};

} // namespace egc::cli
