// Loading shared libraries would take as long as compiling a small file, and Z3 comes only as one. So `egc` is this
// static program, which does plain compiles and hands all else to `egc-full`.

#include "cli/commands.h"
#include "core/system.h"

#include <llvm/Support/Alignment.h>
#include <llvm/Support/BuryPointer.h>
#include <llvm/Support/MemAlloc.h>

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>

namespace {

[[noreturn]] void hand_over(char** arguments) {
  const std::string full = egc::program_beside_this("egc-full");
  execv(full.c_str(), arguments);
  std::perror(("egc: cannot run " + full).c_str());
  std::_Exit(1);
}

/// Faults on the heap's pages would be a twentieth of a compile, so this moves it onto huge ones.
void use_huge_pages() {
  constexpr std::size_t huge_page = 2 << 20, growth = 16 * huge_page, more_than_is_left = 256 << 10;
  mallopt(M_TOP_PAD, growth);
  mallopt(M_MMAP_THRESHOLD, 2 * huge_page);
  // Two blocks that are never touched: one makes the heap grow, and one fills it up to the edge of a huge page.
  char* first = static_cast<char*>(llvm::safe_malloc(more_than_is_left));
  llvm::BuryPointer(first);
  char* end = first + more_than_is_left;
  const std::size_t gap = llvm::offsetToAlignedAddr(end, llvm::Align(huge_page));
  madvise(end + gap, growth - huge_page, MADV_HUGEPAGE);
  llvm::BuryPointer(llvm::safe_malloc(gap));
}

} // namespace

int main(int count, char** arguments) {
  if (count < 2 || std::string_view(arguments[1]) != "compile") hand_over(arguments);
  use_huge_pages();
  return egc::cli::run_program(std::span(arguments, count), [&](CLI::App& app) {
    egc::cli::add_compile_command(app, [&](egc::cli::CompileCommand&) { hand_over(arguments); });
  });
}
