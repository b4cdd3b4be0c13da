#include "verify/fuzz/fuzz.h"
#include "verify/fuzz/stress_module.h"

#include <doctest/doctest.h>

using namespace egc;
using fuzz::Outcome, fuzz::StressForm;

namespace {

Outcome try_form(const std::string& generated, StressForm form, std::string_view cpu_name, const fuzz::Checks& checks) {
  const TargetOptions& cpu = fuzz::cpu_named(cpu_name);
  return fuzz::try_module(fuzz::adapt_stress_module(generated, fuzz::vocabulary_for(cpu), form), cpu, checks);
}

} // namespace

TEST_CASE("the modules of llvm-stress give right code, or a clean error") {
  constexpr unsigned seeds = 40;
  unsigned tested = 0;
  for (unsigned seed = 1; seed <= seeds; ++seed)
    for (const std::string generated = fuzz::generate_stress_module(seed);
         const char* cpu : {"x86-64", "gfx900", "cypress"})
      for (const StressForm form : {StressForm::AsGenerated, StressForm::Defined}) {
        const Outcome outcome = try_form(generated, form, cpu, {.trials = form == StressForm::Defined ? 3U : 0U});
        CHECK_MESSAGE(outcome.kind != Outcome::Failed, "./dev stress --count=1 --verbose --seed=", seed);
        tested += outcome.kind == Outcome::Tested;
      }
  CHECK(tested > 3 * seeds * 0.9);
}

TEST_CASE("the validator reads modules as generated that choose between global and private pointers") {
  for (const unsigned seed : {9, 14, 22}) {
    const std::string generated = fuzz::generate_stress_module(seed);
    for (const char* cpu : {"tonga", "gfx900"}) {
      const Outcome outcome = try_form(generated, StressForm::AsGenerated, cpu, {.budget = 1});
      CHECK_MESSAGE(outcome.kind < Outcome::Refused, cpu, ", seed ", seed, ": ", outcome.detail);
    }
  }
}

TEST_CASE("code that the assembler refuses is a failure") {
  const char* ir = "module asm \"no_such_instruction\"\ndefine void @f() { ret void }";
  const Outcome outcome = fuzz::try_module(ir, fuzz::cpu_named("x86-64"), {.trials = 0});
  CHECK(outcome.kind == Outcome::Failed);
  CHECK(outcome.detail.c_str() == doctest::Contains("no_such_instruction"));
}

TEST_CASE("only an error that names a construct or a limit is a refusal") {
  CHECK(fuzz::is_refusal("'fadd' on double is not supported on Evergreen"));
  CHECK(!fuzz::is_refusal("no instruction or rule of this target covers undef<1>"));
  CHECK(!fuzz::is_refusal("internal error: word 3 has no definition"));
}
