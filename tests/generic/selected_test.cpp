// Every built-in rule is selected by the test beside it or by a witness, and their code is right.

#include "verify/rule_files/test_code.h"
#include "verify/rule_files/witness_runner.h"
#include "verify/x86/native/runner.h"

#include <doctest/doctest.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/Regex.h>

#include <pmmintrin.h>

using namespace egc;

namespace {

/// This processor, flushing denormals as the function expects.
class Processor final : public run::Simulator {
public:
  explicit Processor(const std::string& assembly) : runner_(assembly) {}

  run::Outcome run(const run::Launch& launch, run::Memory& memory, const run::RunOptions& options) override {
    const unsigned usual = _mm_getcsr();
    const llvm::scope_exit restore([&] { _mm_setcsr(usual); });
    if (launch.function->float_mode != FloatMode{}) _mm_setcsr(usual | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
    return runner_.run(launch, memory, options);
  }
  bool records_accesses() const override { return false; }

private:
  run::NativeRunner runner_;
};

/// The simulator lacks locked instructions, most of libm and the flushing of denormals.
TestOutcome run_natively(const TestOutcome& simulated) {
  TestOutcome outcome{simulated.place, simulated.name};
  const auto make_processor = [](const ir::Function&, const std::string& code) {
    return std::make_unique<Processor>(code);
  };
  if (!TestCode(simulated.program).run_on(make_processor, outcome)) outcome.failure = "no input is well defined";
  return outcome;
}

} // namespace

TEST_CASE("every built-in rule is selected by a test that passes") {
  const std::vector<RuleSet> sets = load_rule_sets({}, nullptr);
  const std::vector<TestOutcome> written = run_rule_tests(sets, {});
  const WitnessReport derived = run_witnesses(sets, {}, "", written);
  for (const TestOutcome& simulated : llvm::concat<const TestOutcome>(written, derived.outcomes)) {
    // Native code is loaded as a shared object, which cannot have a symbol as an immediate.
    const bool is_absolute = llvm::Regex("\\$[a-z]").match(simulated.why_not_run);
    const TestOutcome outcome = simulated.why_not_run.empty() || is_absolute ? simulated : run_natively(simulated);
    CHECK_MESSAGE(outcome.failure.empty(), outcome.place, ": ", outcome.name, ": ", outcome.failure, outcome.details);
    if (!is_absolute && !outcome.why_not_run.ends_with("no meaning that can be interpreted"))
      CHECK_MESSAGE(outcome.why_not_run.empty(), outcome.place, ": ", outcome.name, ": ", outcome.why_not_run);
  }

  for (const auto& rule : derived.missed)
    FAIL_CHECK(rule.place << ": no test selects '" << rule.name << "'; write one below it, or delete the rule");
}
