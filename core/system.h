#pragma once

// Files and child processes. Each failure is an Error that names the path.

#include <string>
#include <vector>

namespace egc {

/// The path "-" is standard input.
std::string read_file(const std::string& path);
/// Text in UTF-8 or, if its byte-order mark says so, UTF-16, as UTF-8 with no mark.
std::string as_utf8(std::string text);
/// The same, with each line ended by a line feed.
std::string as_plain_text(std::string text);
/// A file as plain text.
std::string read_text_file(const std::string& path);
/// A path that can be read again and again, by child processes too: that of a copy, for standard input or a pipe.
std::string rereadable(const std::string& path);
/// The path "-" is standard output. A failure leaves an existing file as it was.
void write_file(const std::string& path, std::string_view contents);
/// With its parents, unless it exists.
void make_folder(const std::string& path);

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

struct ProcessResult {
  int status = 0; // Negative after a signal or a time-out, with the cause at the end of `errors`.
  std::string output, errors;
  double seconds = 0; // Of processor time.
  bool timed_out = false;
};

/// The path of a program, which is looked for on the PATH unless its name has a slash.
std::string find_program(const std::string& name);

/// The path of a program in the folder of this one.
std::string program_beside_this(std::string_view name);

/// No shell is involved. The time limit rests on the process's one alarm, so it holds for one thread at a time.
ProcessResult run_process(const std::vector<std::string>& command, std::string_view input = "", unsigned seconds = 60);

} // namespace egc
