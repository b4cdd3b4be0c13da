#pragma once

#include <llvm/ADT/APInt.h>

#include <optional>
#include <vector>

namespace egc {

/// One firing of a rule.
struct Rewrite {
  std::uint32_t rule;
  std::vector<std::int64_t> statics;
  std::vector<std::optional<llvm::APInt>> constants; // For each value variable that is written `#name`.
};

} // namespace egc
