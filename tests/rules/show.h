#pragma once

#include "rules/compile.h"
#include "rules/static_text.h"

namespace egc::test {

/// Compiles the text as "test.egr", after a file with a few sets, locations and immediates.
Library compile_text(std::string_view text);
/// The messages that the text gets; empty if it compiles.
std::string errors_of(std::string_view text);

/// As "name<parameters>(operands)", with a literal as "value:lanes x width".
std::string show(const Library& library, const Scope& scope, ExprId id);
/// "pattern => replacement" for each rule, a line each.
std::string show_rules(std::string_view text);

} // namespace egc::test
