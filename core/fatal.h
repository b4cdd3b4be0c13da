#pragma once

// Failures that no exception can report. Each ends the process with a message and status 1.

#include <array>
#include <csignal>
#include <string>

namespace egc {

/// For a program's `main`. It covers exhausted memory, LLVM's fatal errors, and an exhausted stack on this thread or
/// one with a SpareStack. A write to a closed pipe or past the limit on file size then fails like any other.
void report_fatal_errors();

/// While it lives, the thread that made it has room to report that its own stack is exhausted.
class SpareStack {
public:
  SpareStack();
  SpareStack(const SpareStack&) = delete;
  ~SpareStack();

private:
  std::array<char, 1 << 16> bytes_;
  stack_t former_{};
};

/// While it lives, a crash is put down to the input, since LLVM's bitcode reader trusts much of what it reads.
class BlameInput {
public:
  explicit BlameInput(std::string message);
  BlameInput(const BlameInput&) = delete;
  ~BlameInput();

private:
  static constexpr std::array signals{SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGFPE, SIGTRAP};
  const std::string message_;
  std::array<struct sigaction, signals.size()> former_actions_{};
};

} // namespace egc
