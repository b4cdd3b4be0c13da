#include "core/error.h"
#include "core/system.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>

#include <chrono>
#include <sys/resource.h>

namespace egc {

namespace {

namespace fs = llvm::sys::fs;

/// A sanitizer maps terabytes, here and so in the project's programs that this one starts.
constexpr bool is_sanitized = LLVM_ADDRESS_SANITIZER_BUILD || LLVM_THREAD_SANITIZER_BUILD;
/// A program that never ends may also never stop allocating.
constexpr rlim_t max_child_bytes = is_sanitized ? RLIM_INFINITY : rlim_t(8) << 30;

} // namespace

std::string find_program(const std::string& name) {
  const auto program = llvm::sys::findProgramByName(name);
  if (!program || !fs::can_execute(*program)) throw Error("cannot find the program '{}'", name);
  return *program;
}

std::string program_beside_this(std::string_view name) {
  return fmt::format("{}/{}", llvm::sys::path::parent_path(fs::getMainExecutable("egc", nullptr)).str(), name);
}

ProcessResult run_process(const std::vector<std::string>& command, std::string_view input, unsigned seconds) {
  const TempDirectory directory;
  const std::string in = input.empty() ? "" : directory.write("in", input), out = directory.path("out"),
                    errors = directory.path("errors");
  const std::vector<llvm::StringRef> arguments(command.begin(), command.end());
  std::string cause;
  const auto start = std::chrono::steady_clock::now();
  const llvm::sys::ProcessInfo child =
      llvm::sys::ExecuteNoWait(find_program(command[0]), arguments, std::nullopt, {in, out, errors}, 0, &cause);
  if (child.Pid == llvm::sys::ProcessInfo::InvalidPid) throw Error("cannot run '{}': {}", command[0], cause);
  // LLVM's own memory limit would fork this process, and bill the child for that.
  const rlimit memory{max_child_bytes, max_child_bytes};
  prlimit(child.Pid, RLIMIT_DATA, &memory, nullptr);
  std::optional<llvm::sys::ProcessStatistics> usage;
  const int status = llvm::sys::Wait(child, seconds, &cause, &usage).ReturnCode;
  return {status, read_file(out), read_file(errors) + cause,
          usage ? std::chrono::duration<double>(usage->TotalTime).count() : 0,
          status < 0 && std::chrono::steady_clock::now() - start >= std::chrono::seconds(seconds)};
}

} // namespace egc
