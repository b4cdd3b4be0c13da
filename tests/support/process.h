#pragma once

#include <optional>
#include <string>
#include <vector>

namespace egc::test {

struct ProcessResult {
  int status = 0; // Negative after a signal or a time-out, with the cause in `errors`.
  std::string output, errors;
};

/// Runs a program, found on the PATH unless its name has a slash. No shell is involved.
ProcessResult run_process(const std::vector<std::string>& command, std::string_view input = "", unsigned seconds = 60);

/// The path of a tool, such as "llc", of the LLVM that egc is built with.
std::string llvm_tool(std::string_view name);

/// A directory that is removed, with its contents, when this goes.
class TempDirectory {
public:
  TempDirectory();
  TempDirectory(const TempDirectory&) = delete;
  ~TempDirectory();

  std::string path(std::string_view name) const;
  /// Gives the file's path.
  std::string write(std::string_view name, std::string_view contents) const;

private:
  std::string root_;
};

std::string read_file(const std::string& path);

/// The path of a file or folder under ../shared. If it is absent, says that the test is skipped.
std::optional<std::string> shared_path(std::string_view relative);

} // namespace egc::test
