#pragma once

#include "tests/support/compile.h"
#include "verify/validate/validator.h"

namespace egc::test {

/// A body has the pointers %p and %q, whose type it writes as PTR, and the i32s %x and %y.
std::string module_of(const TargetRequest& target, std::string_view body, std::string_view pointer_attribute = "");

/// `detail` is part of the verdict's, or the name of a rule that it assumes.
void check_verdict(const TargetRequest& target, const std::string& ir, const std::string& assembly,
                   validate::Status status, const char* detail = "", const validate::Options& options = {});

/// Validates one body against egc's code for another, on GCN. There is one concrete run, so the proof does the work.
void check_gcn_pair(std::string_view source, std::string_view compiled, validate::Status status,
                    const char* detail = "");

/// Validates egc's code and llc's for one body, on GCN.
void check_both_compilers(std::string_view body, validate::Status status, const char* detail = "");

/// The text with the first `from` changed, which must be there.
std::string replaced(std::string text, std::string_view from, std::string_view to);

} // namespace egc::test
