// Every built-in rule is selected by the test beside it or by a witness, and their code is right.

#include "verify/rule_files/witness_runner.h"

#include <doctest/doctest.h>
#include <llvm/ADT/STLExtras.h>

using namespace egc;

TEST_CASE("every built-in rule is selected by a test that passes") {
  const std::vector<RuleSet> sets = load_rule_sets({}, nullptr);
  const std::vector<TestOutcome> written = run_rule_tests(sets, {});
  const WitnessReport derived = run_witnesses(sets, {}, "", written);
  for (const TestOutcome& outcome : llvm::concat<const TestOutcome>(written, derived.outcomes))
    CHECK_MESSAGE(outcome.failure.empty(), outcome.place, ": ", outcome.name, ": ", outcome.failure, outcome.details);

  for (const auto& rule : derived.missed)
    FAIL_CHECK(rule.place << ": no test selects '" << rule.name << "'; write one below it, or delete the rule");
}
