#pragma once

#include "rules/compile.h"

namespace egc {

/// A rule file in the usual layout. Only white space changes. Throws a RuleError if it cannot be cut into tokens.
std::string format_rules(const RuleSource& source);

} // namespace egc
