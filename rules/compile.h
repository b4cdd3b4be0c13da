#pragma once

#include "core/error.h"
#include "rules/library.h"

namespace egc {

/// Faults in rule files. Each starts "FILE:LINE:COLUMN: error: ", as editors expect, so nothing is printed before it.
struct RuleError : Error {
  using Error::Error;
};

struct RuleSource {
  std::string path, text;
};

/// "FILE:LINE:COLUMN"
std::string describe_place(std::string_view path, std::string_view text, std::size_t offset);

/// Reads a rule file, or throws.
RuleSource read_rule_file(const std::string& path);

/// Compiles rule files together, in any order, into the bytes of a Library. An Error shows file, line and caret.
std::string compile_rules(std::span<const RuleSource> sources);

/// The library of `base`'s files and then `more`.
Library extend_library(const Library& base, std::span<const RuleSource> more);

} // namespace egc
