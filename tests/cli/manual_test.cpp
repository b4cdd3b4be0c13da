// Runs the manual's pages as a reader would, in an empty folder with an empty proof cache.

#include "tests/support/process.h"

#include <doctest/doctest.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

using namespace egc::test;
using llvm::StringRef;

namespace {

std::string squeezed(StringRef line) {
  llvm::SmallVector<StringRef> words;
  llvm::SplitString(line, words);
  return llvm::join(words, " ");
}

/// A line of "..." stands for any lines, and "..." within a line for any text there.
bool is_as_shown(StringRef output, llvm::ArrayRef<StringRef> shown) {
  std::string pattern, text;
  for (const StringRef line : shown) {
    const std::string wanted = squeezed(line);
    std::vector<std::string> parts;
    for (const StringRef part : llvm::split(wanted, "...")) parts.push_back(llvm::Regex::escape(part));
    pattern += wanted == "..." ? "([^\n]*\n)*" : llvm::join(parts, "[^\n]*") + '\n';
  }
  for (const StringRef line : llvm::split(output.rtrim('\n'), '\n')) text += squeezed(line) + '\n';
  return llvm::Regex('^' + pattern + '$').match(text);
}

void run_command(const TempDirectory& folder, StringRef command, llvm::ArrayRef<StringRef> shown) {
  const ProcessResult result =
      run_process({"sh", "-c", R"(cd "$1" && export PATH="$2:$PATH" XDG_CACHE_HOME="$1/cache" && eval "$3" 2>&1)", "sh",
                   folder.path(""), EGC_BINARY_DIR, command.str()});
  INFO(command.str(), "\n", result.output);
  CHECK(is_as_shown(result.output, shown));
  CHECK(result.status == (StringRef(result.output).contains("error:") ? 1 : 0));
}

/// Gives the number of commands.
unsigned run_page(const std::string& name) {
  const TempDirectory folder;
  const std::string page = read_file(EGC_SOURCE_DIR "/docs/" + name);
  unsigned commands = 0;
  for (StringRef block : llvm::split(page, "```")) {
    if (block.consume_front("llvm\n")) folder.write(block.split('\n').first.drop_front(2).str(), block.str());
    if (!block.consume_front("console\n$ ")) continue;
    for (const StringRef exchange : llvm::split(block.rtrim('\n'), "\n$ ")) {
      const auto lines = llvm::to_vector(llvm::split(exchange, '\n'));
      run_command(folder, lines[0], llvm::ArrayRef(lines).drop_front());
      ++commands;
    }
  }
  return commands;
}

} // namespace

TEST_CASE("an output that differs from a page's is noticed") {
  CHECK(is_as_shown("a\n\tb  c\nd\n", {"...", "b ...", "..."}));
  CHECK_FALSE(is_as_shown("a\nb\n", {"a"}));
  CHECK_FALSE(is_as_shown("a\nb\n", {"...", "c", "..."}));
}

TEST_CASE("the tutorial works as written") {
  CHECK(run_page("tutorial.md") >= 10);
}

TEST_CASE("the page on extending works as written") {
  CHECK(run_page("extending.md") >= 4);
}
