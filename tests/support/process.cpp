#include "tests/support/process.h"

#include "core/error.h"

#include <doctest/doctest.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/raw_ostream.h>

namespace egc::test {

ProcessResult run_process(const std::vector<std::string>& command, std::string_view input, unsigned seconds) {
  const auto program = llvm::sys::findProgramByName(command[0]);
  if (!program) throw Error("cannot find the program '{}'", command[0]);
  const TempDirectory directory;
  const std::string in = directory.write("in", input), out = directory.write("out", ""),
                    errors = directory.write("errors", "");
  const std::vector<llvm::StringRef> arguments(command.begin(), command.end());
  std::string failure;
  const int status =
      llvm::sys::ExecuteAndWait(*program, arguments, std::nullopt, {in, out, errors}, seconds, 0, &failure);
  return {status, read_file(out), read_file(errors) + failure};
}

std::string llvm_tool(std::string_view name) {
  return fmt::format("{}/{}", EGC_LLVM_TOOLS_DIR, name);
}

TempDirectory::TempDirectory() {
  llvm::SmallString<64> root;
  if (const std::error_code failure = llvm::sys::fs::createUniqueDirectory("egc-test", root))
    throw Error("cannot make a temporary directory: {}", failure.message());
  root_ = root.str();
}

TempDirectory::~TempDirectory() {
  std::ignore = llvm::sys::fs::remove_directories(root_);
}

std::string TempDirectory::path(std::string_view name) const {
  return fmt::format("{}/{}", root_, name);
}

std::string TempDirectory::write(std::string_view name, std::string_view contents) const {
  std::error_code failure;
  llvm::raw_fd_ostream file(path(name), failure);
  if (failure) throw Error("cannot write {}: {}", path(name), failure.message());
  file << contents;
  return path(name);
}

std::string read_file(const std::string& path) {
  const auto file = llvm::MemoryBuffer::getFile(path);
  if (!file) throw Error("cannot read {}: {}", path, file.getError().message());
  return (*file)->getBuffer().str();
}

std::optional<std::string> shared_path(std::string_view relative) {
  std::string path = fmt::format("{}/../shared/{}", EGC_SOURCE_DIR, relative);
  if (llvm::sys::fs::exists(path)) return path;
  MESSAGE("skipped: ../shared/", std::string(relative), " is absent");
  return std::nullopt;
}

} // namespace egc::test
