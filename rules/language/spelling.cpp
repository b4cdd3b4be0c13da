#include "rules/language/spelling.h"

#include <fmt/core.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <tuple>

namespace egc::language {

std::string suggestion(std::string_view word, std::span<const std::string_view> names) {
  const unsigned limit = std::clamp<unsigned>(word.size() / 3, 1, 3);
  std::tuple<unsigned, bool, std::string_view> best{limit + 1, false, ""};
  for (const std::string_view name : names) {
    if (name == word || std::min(name.size(), word.size()) < 2) continue;
    const unsigned edits = llvm::StringRef(word).edit_distance_insensitive(name, true, limit + 1);
    // Two letters that changed places are one slip.
    const bool has_same_letters = edits <= 2 && std::ranges::is_permutation(word, name);
    best = std::min(best, {has_same_letters ? 1 : edits, !has_same_letters, name});
  }
  return std::get<0>(best) <= limit ? fmt::format("; did you mean '{}'?", std::get<2>(best)) : "";
}

} // namespace egc::language
