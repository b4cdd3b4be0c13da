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

/// Without a byte-order mark or carriage returns, so that places are the same however the file was saved.
RuleSource cleaned(RuleSource source);

std::vector<RuleSource> sources_of(const Library& library);

/// Compiles rule files together, in any order, into the bytes of a Library. A RuleError shows file, line and caret.
std::string compile_rules(std::span<const RuleSource> sources);

/// The library of `base`'s files and then `more`, which must leave the meaning of the others as it is.
Library extend_library(const Library& base, std::span<const RuleSource> more);

} // namespace egc
