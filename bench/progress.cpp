#include "bench/progress.h"

#include <fmt/core.h>
#include <llvm/Support/raw_ostream.h>

namespace egc::bench {

namespace {

/// In one write, since several processes draw the bar.
void replace_line(const std::string& text) {
  if (llvm::errs().is_displayed()) llvm::errs() << "\r" + text + "\x1b[K";
}

} // namespace

void Progress::show(std::size_t done, std::size_t total) const {
  constexpr std::size_t width = 30;
  if (total == 0) return;
  replace_line(fmt::format("{} [{:<{}}] {}/{}", title_, std::string(width * done / total, '#'), width, done, total));
}

void Progress::erase() {
  replace_line("");
}

} // namespace egc::bench
