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

Progress::Progress(std::string title, std::size_t total) : total(total), title_(std::move(title)) {
  if (total > 0) (*this)(0);
}

Progress::~Progress() {
  replace_line("");
}

void Progress::operator()(std::size_t done) const {
  constexpr std::size_t width = 30;
  replace_line(fmt::format("{} [{:<{}}] {}/{}", title_, std::string(width * done / total, '#'), width, done, total));
}

} // namespace egc::bench
