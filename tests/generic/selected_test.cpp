// Every built-in rule is selected by the test beside it or by a witness, and their code is right.

#include "verify/rule_files/witness_runner.h"

#include <doctest/doctest.h>
#include <llvm/ADT/STLExtras.h>

#include <set>

using namespace egc;

namespace {

/// Rules that stay though no test selects them.
const std::set<std::string> excused{
    // Last resorts for an operand that becomes constant after its user was built, which no short input brings about.
    "select_never", "select_always", "addc.constant_carry",
    // It only keeps its pattern from being lowered.
    "set_by_logic"};

} // namespace

TEST_CASE("every built-in rule is selected by a test that passes") {
  const std::vector<RuleSet> sets = load_rule_sets({}, nullptr);
  const std::vector<TestOutcome> written = run_rule_tests(sets, {});
  const WitnessReport derived = run_witnesses(sets, {}, "", written);
  for (const TestOutcome& outcome : llvm::concat<const TestOutcome>(written, derived.outcomes))
    CHECK_MESSAGE(outcome.failure.empty(), outcome.place, ": ", outcome.name, ": ", outcome.failure, outcome.details);

  std::set<std::string> unused_excuses = excused;
  for (const auto& rule : derived.missed)
    if (unused_excuses.erase(rule.name) == 0)
      FAIL_CHECK(rule.place << ": no test selects '" << rule.name << "'; write one below it, or delete the rule");
  for (const std::string& name : unused_excuses) FAIL_CHECK("'" << name << "' needs no excuse any more");
}
