// Compiles and runs random programs, and prints each failure shrunk.

#include "verify/fuzz/fuzz.h"

#include "core/error.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/raw_ostream.h>

#include <cstring>
#include <sys/wait.h>
#include <unistd.h>

namespace {

namespace cl = llvm::cl;
using namespace egc;

cl::OptionCategory category("Fuzzing");
cl::list<std::string> cpu_names("cpu", cl::CommaSeparated, cl::desc("The CPUs to try; all by default"),
                                cl::cat(category));
cl::opt<std::uint64_t> first_seed("seed", cl::init(1), cl::desc("The first seed"), cl::cat(category));
cl::opt<unsigned> count("count", cl::init(1000), cl::desc("Programs for each CPU"), cl::cat(category));
cl::opt<unsigned> trials("trials", cl::init(8), cl::desc("Inputs for each program"), cl::cat(category));
cl::opt<unsigned> budget("shrink", cl::init(400), cl::desc("Attempts at shrinking each failure"), cl::cat(category));
cl::opt<unsigned> most_failures("failures", cl::init(5), cl::desc("Failures at which to leave a CPU"),
                                cl::cat(category));
cl::opt<unsigned> time_limit("seconds", cl::init(20), cl::desc("The time limit of one program"), cl::cat(category));

/// In a process of its own, so that crashes and endless loops are failures like any other.
std::string try_apart(const std::string& ir, const TargetOptions& cpu) {
  int ends[2];
  const pid_t child = pipe(ends) == 0 ? fork() : -1;
  if (child < 0) throw Error("cannot start a process: {}", std::strerror(errno));
  if (child == 0) {
    alarm(time_limit);
    llvm::raw_fd_ostream(ends[1], true) << fuzz::try_program(ir, cpu, trials);
    _exit(0);
  }
  close(ends[1]);
  llvm::SmallString<256> failure;
  llvm::cantFail(llvm::sys::fs::readNativeFileToEOF(ends[0], failure));
  close(ends[0]);
  int status = 0;
  waitpid(child, &status, 0);
  if (status == 0) return failure.str().str();
  return fmt::format("{}: the process ended", WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "exit");
}

/// Whether the program of a seed passes.
bool try_seed(std::uint64_t seed, const TargetOptions& cpu) {
  const fuzz::Vocabulary vocabulary = fuzz::vocabulary_for(cpu.triple);
  auto generate = [&](fuzz::Choices& choices) { return fuzz::generate_function("f", vocabulary, choices); };
  auto stage = [](const std::string& failure) { return failure.substr(0, failure.find(':')); };
  fuzz::Choices original(seed);
  const std::string failure = try_apart(generate(original), cpu);
  if (failure.empty()) return true;

  auto fails_alike = [&](fuzz::Choices& choices) { return stage(try_apart(generate(choices), cpu)) == stage(failure); };
  fuzz::Choices shrunk(fuzz::shrink(original.tape, fails_alike, budget).choices);
  const std::string ir = generate(shrunk);
  llvm::outs() << "; " << cpu.cpu << ", seed " << seed << '\n';
  const std::string cause = try_apart(ir, cpu);
  for (const llvm::StringRef line : llvm::split(cause, '\n')) llvm::outs() << "; " << line << '\n';
  llvm::outs() << ir << '\n';
  return false;
}

} // namespace

int main(int argument_count, char** arguments) {
  cl::HideUnrelatedOptions(category);
  cl::ParseCommandLineOptions(argument_count, arguments, "Tests egc on random programs\n");
  llvm::outs().SetUnbuffered();
  for (const std::string& name : cpu_names)
    if (llvm::none_of(fuzz::all_cpus(), [&](const TargetOptions& cpu) { return cpu.cpu == name; })) {
      llvm::errs() << "egc-fuzz: '" << name << "' is not among the CPUs that it tries\n";
      return 2;
    }
  bool passed = true;
  for (const TargetOptions& cpu : fuzz::all_cpus()) {
    if (!cpu_names.empty() && !llvm::is_contained(cpu_names, cpu.cpu)) continue;
    unsigned tried = 0, failures = 0;
    for (; tried < count && failures < most_failures; ++tried) failures += try_seed(first_seed + tried, cpu) ? 0 : 1;
    llvm::outs() << fmt::format("; {}: {} programs, {} failed\n", cpu.cpu, tried, failures);
    passed = passed && failures == 0;
  }
  return passed ? 0 : 1;
}
