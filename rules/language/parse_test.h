#pragma once

#include "rules/language/syntax.h"
#include "rules/rule_test.h"

namespace egc::language {

/// `above` is the last declaration before it that is no test, if its file has one.
RuleTest parse_test(const Declaration& declaration, const Declaration* above, const Diagnostics& diagnostics);

} // namespace egc::language
