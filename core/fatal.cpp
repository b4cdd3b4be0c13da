#include "core/fatal.h"

#include <llvm/Support/ErrorHandling.h>

#include <atomic>
#include <cstdint>
#include <new>
#include <tuple>
#include <ucontext.h>
#include <unistd.h>

namespace egc {

namespace {

std::atomic<const char*> blame;
struct sigaction usual_crash;

/// It allocates nothing, so a signal handler may call it.
[[noreturn]] void end_with(std::string_view message, std::string_view cause = "") {
  using namespace std::literals;
  for (const std::string_view part : {"egc: "sv, message, cause.empty() ? ""sv : ": "sv, cause, "\n"sv})
    std::ignore = write(STDERR_FILENO, part.data(), part.size());
  _exit(1);
}

[[noreturn]] void fail_for(std::string_view cause) {
  if (const char* message = blame) end_with(message, cause);
  end_with(cause);
}

/// Whether the address is in the newest frame of the thread that faulted.
bool is_past_stack(const void* address, const ucontext_t& context) {
  constexpr std::uintptr_t red_zone = 128, largest_frame = 1 << 20;
  return reinterpret_cast<std::uintptr_t>(address) - (context.uc_mcontext.gregs[REG_RSP] - red_zone) < largest_frame;
}

void on_crash(int signal, siginfo_t* fault, void* context) {
  if (signal == SIGSEGV && is_past_stack(fault->si_addr, *static_cast<ucontext_t*>(context)))
    fail_for(gettid() == getpid() ? "the input nests deeper than the limit that the stack sets (ulimit -s)"
                                  : "the input nests deeper than the limit that a thread's stack sets");
  if (const char* message = blame) end_with(message);
  sigaction(signal, &usual_crash, nullptr);
  if (fault->si_code <= 0) raise(signal); // Any other comes again on returning.
}

void catch_signal(int signal, struct sigaction& former) {
  struct sigaction action{};
  action.sa_sigaction = on_crash;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(signal, &action, &former);
}

} // namespace

void report_fatal_errors() {
  std::set_new_handler([] { fail_for("out of memory"); });
  llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { fail_for("out of memory"); });
  llvm::install_fatal_error_handler([](void*, const char* reason, bool) { fail_for(reason); });
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);

  static const SpareStack spare;
  catch_signal(SIGSEGV, usual_crash);
}

SpareStack::SpareStack() {
  const stack_t spare{.ss_sp = bytes_.data(), .ss_size = bytes_.size()};
  sigaltstack(&spare, &former_);
}

SpareStack::~SpareStack() {
  sigaltstack(&former_, nullptr);
}

BlameInput::BlameInput(std::string message) : message_(std::move(message)) {
  blame = message_.c_str();
  for (std::size_t i = 0; i < signals.size(); ++i) catch_signal(signals[i], former_actions_[i]);
}

BlameInput::~BlameInput() {
  for (std::size_t i = 0; i < signals.size(); ++i) sigaction(signals[i], &former_actions_[i], nullptr);
  blame = nullptr;
}

} // namespace egc
