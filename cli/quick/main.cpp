// Loading shared libraries would take as long as compiling a small file, and Z3 comes only as one. So `egc` is this
// static program, which does plain compiles and hands all else to `egc-full`.

#include "cli/commands.h"
#include "core/system.h"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>

// The linker's marks around the tables and the code.
extern "C" char program_start[] asm("__executable_start");
extern "C" char code_end[] asm("etext");

namespace {

/// Linux then reads this file from disk into large pages, which later runs map faster. It must precede LLVM's
/// constructors, which touch most of the code.
[[gnu::constructor(101)]] void ask_for_large_pages() {
  madvise(program_start, code_end - program_start, MADV_HUGEPAGE);
}

[[noreturn]] void hand_over(char** arguments) {
  const std::string full = egc::program_beside_this("egc-full");
  execv(full.c_str(), arguments);
  std::perror(("egc: cannot run " + full).c_str());
  std::_Exit(1);
}

} // namespace

/// jemalloc's options. Faults on small pages would be up to a fifth of a compile. Freed memory is kept for reuse.
extern "C" const char* const malloc_conf = "thp:always,metadata_thp:always,oversize_threshold:0,dirty_decay_ms:-1";

/// LLVM's timers name this function, which would bring in glibc's allocator beside jemalloc.
extern "C" struct mallinfo2 mallinfo2() noexcept {
  return {};
}

int main(int count, char** arguments) {
  if (count < 2 || std::string_view(arguments[1]) != "compile") hand_over(arguments);
  return egc::cli::run_program(std::span(arguments, count), [&](CLI::App& app) {
    egc::cli::add_compile_command(app, [&](egc::cli::CompileCommand&) { hand_over(arguments); });
  });
}
