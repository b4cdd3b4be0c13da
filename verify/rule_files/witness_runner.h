#pragma once

#include "verify/rule_files/test_runner.h"

namespace egc {

struct WitnessReport {
  std::vector<TestOutcome> outcomes;                // Of each witness that selected a rule which no test before it had.
  std::vector<FunctionRecord::SelectedRule> missed; // The rules that nothing selected.
};

/// Derives tests for the rules that `written` ones did not select. The other arguments are as for `run_rule_tests`.
WitnessReport run_witnesses(std::span<const RuleSet> sets, const TargetOptions& target, std::string_view only,
                            std::span<const TestOutcome> written);

} // namespace egc
