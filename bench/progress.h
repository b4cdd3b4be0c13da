#pragma once

#include <string>

namespace egc::bench {

/// A bar on standard error, if that is a terminal. It is erased when this goes.
class Progress {
public:
  Progress(std::string title, std::size_t total);
  Progress(const Progress&) = delete;
  ~Progress();

  void operator()(std::size_t done) const;

  const std::size_t total;

private:
  std::string title_;
};

} // namespace egc::bench
