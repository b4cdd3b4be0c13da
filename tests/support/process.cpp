#include "tests/support/process.h"

#include <doctest/doctest.h>
#include <fmt/core.h>
#include <llvm/Support/FileSystem.h>

namespace egc::test {

std::string llvm_tool(std::string_view name) {
  return fmt::format("{}/{}", EGC_LLVM_TOOLS_DIR, name);
}

std::optional<std::string> shared_path(std::string_view relative) {
  std::string path = fmt::format("{}/../shared/{}", EGC_SOURCE_DIR, relative);
  if (llvm::sys::fs::exists(path)) return path;
  MESSAGE("skipped: ../shared/", std::string(relative), " is absent");
  return std::nullopt;
}

} // namespace egc::test
