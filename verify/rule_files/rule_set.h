#pragma once

#include "isel/target.h"
#include "rules/compile.h"

namespace egc {

/// Rule files compiled with the built-in ones that they may use.
struct RuleSet {
  const Backend* backend = nullptr; // Null if they need only the generic rules.
  Library library;
  std::vector<unsigned> files; // The numbers of those that were asked for.
};

/// One set for each target that the files are for: the one named, those in whose folders they lie, or else the first
/// with which they compile. A file whose path ends in that of a built-in one takes its place. With no files, the sets
/// are of the built-in ones. Throws a RuleError if any file has a fault.
std::vector<RuleSet> load_rule_sets(std::span<const std::string> paths, const Backend* named);

} // namespace egc
