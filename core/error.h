#pragma once

#include <fmt/core.h>

#include <stdexcept>

namespace egc {

/// A fault to report to the user as it stands. The commands print it and exit with status 1.
struct Error : std::runtime_error {
  template <class... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

} // namespace egc
