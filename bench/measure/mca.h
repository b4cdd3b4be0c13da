#pragma once

#include "bench/compare.h"

namespace egc::bench {

/// Gives x86 code its issue cycles. Starting llvm-mca costs as much as 50 functions do, so this takes a whole report.
void add_x86_issue_cycles(Report& report, const Options& options);

} // namespace egc::bench
