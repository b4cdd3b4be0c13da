#pragma once

#include <string>

namespace egc::bench {

/// A bar on standard error, if that is a terminal. It is erased when this goes.
class Progress {
public:
  explicit Progress(std::string title) : title_(std::move(title)) {}
  Progress(const Progress&) = delete;
  ~Progress() { erase(); }

  void show(std::size_t done, std::size_t total) const;
  /// To print something else.
  static void erase();

private:
  std::string title_;
};

} // namespace egc::bench
