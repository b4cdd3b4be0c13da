#pragma once

#include "rules/rule_test.h"

namespace egc {

/// The LLVM IR of a test. A kernel stores what a function would return.
std::string test_module(const RuleTest& test, bool is_kernel);

} // namespace egc
