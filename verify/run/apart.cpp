#include "verify/run/apart.h"

#include "core/error.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/raw_ostream.h>

#include <cstring>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace egc::run {

std::string apart(unsigned seconds, llvm::function_ref<std::string()> work) {
  int ends[2];
  const pid_t child = pipe(ends) == 0 ? fork() : -1;
  if (child < 0) throw Error("cannot start a process: {}", std::strerror(errno));
  if (child == 0) {
    const rlimit limit{seconds, seconds + 1};
    setrlimit(RLIMIT_CPU, &limit);
    llvm::raw_fd_ostream(ends[1], true) << work();
    _exit(0);
  }
  close(ends[1]);
  llvm::SmallString<256> report;
  llvm::cantFail(llvm::sys::fs::readNativeFileToEOF(ends[0], report));
  close(ends[0]);
  int status = 0;
  waitpid(child, &status, 0);
  if (status == 0) return report.str().str();
  return fmt::format("{}: the process ended", WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "exit");
}

} // namespace egc::run
