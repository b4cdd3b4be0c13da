#include "rules/compile.h"
#include "tests/prove/mutants.h"
#include "verify/backends.h"
#include "verify/prove/replay.h"
#include "verify/prove/strategy.h"

#include <doctest/doctest.h>
#include <llvm/Support/Process.h>

namespace egc::prove {
namespace {

struct Tally {
  unsigned refuted = 0, ill_typed = 0, never_apply = 0, proved = 0, only_run = 0;
};

/// With no proof beside them, the runs go on for longer.
void confirm(const Claim& survivor, bool is_proved, run::Random& random) {
  const unsigned types = is_proved ? 3 : 30;
  const Comparison runs = compare_by_running(survivor, types, random);
  CHECK(runs.differed == 0);
  CHECK(runs.agreed >= types * agreements_per_type);
  CHECK(runs.distinct >= 30);
}

void judge(const Claim& mutant, unsigned budget, run::Random& random, Tally& tally) {
  const Verdict verdict = prove_claim(mutant, budget);
  INFO(verdict.reason);
  if (verdict.status == Status::Vacuous) {
    const Comparison runs = compare_by_running(mutant, 1, random);
    CHECK(runs.agreed + runs.differed == 0);
    ++tally.never_apply;
  } else if (is_refutation(verdict) && verdict.evidence->values.empty()) {
    ++tally.ill_typed;
  } else if (is_refutation(verdict) && is_repeatable(mutant, *verdict.evidence)) {
    ++tally.refuted;
  } else {
    if (verdict.status == Status::Failed) MESSAGE("only run");
    confirm(mutant, verdict.status != Status::Failed, random);
    ++(verdict.status == Status::Failed ? tally.only_run : tally.proved);
  }
}

/// Takes the targets and the kinds of change in turn, and at random the rules that are written out and proved.
std::array<Tally, 4> sweep(unsigned mutants, std::uint64_t seed, unsigned budget) {
  std::array<Tally, 4> tallies;
  for (unsigned i = 0; i < mutants; ++i) {
    run::Random random(run::Random(seed).next() + i);
    const Library& library = all_backends()[i % 3]->library();
    for (std::optional<Claim> mutant; !mutant;) {
      const Rule rule = random.pick(library.rules);
      if (rule.is_assumed || library.find_operation(library[rule.name])) continue;
      if (!(mutant = mutate(library, rule, Mutation(i % 4), random))) continue;
      INFO("mutant ", i, ": ", mutation_names[i % 4], " of ", library[rule.name], " at ", library.describe(rule.place));
      judge(*mutant, budget, random, tallies[i % 4]);
    }
  }
  return tallies;
}

TEST_CASE("a changed rule is refuted, or else concrete runs confirm that it is still right") {
  unsigned refuted = 0;
  for (const Tally& tally : sweep(36, 1, default_budget / 100)) refuted += tally.refuted + tally.ill_typed;
  CHECK(refuted >= 18);
}

TEST_CASE("concrete runs pass narrow guards, and tell a wrong rule from a right one") {
  const auto compare = [](const std::string& rule) {
    const Library library = Library::own(compile_rules({{{"a.egr", "rule r " + rule}}}));
    run::Random random(1);
    return compare_by_running(rule_claim(library, library.rules.back()), 3, random);
  };
  for (const auto& [start, right, wrong] : std::initializer_list<std::array<std::string, 3>>{
           {"and i64 %x, #m => %x if #m | known_", "zero(%x) == -1", "one(%x) == -1"},
           {"ashr i64 %x, 1 => lshr %x, 1 if known_signs(%x) < 4 ", "&& known_zero(%x) >> 63 == 1", ""},
           {"udiv <4 x i32> %x, #d => 0 if #d >> 8 == 0x123456 && known_zero(%x) >> 8 ", "== 0xffffff", "== 0x7fffff"},
           {"load i32 %m, i64 %p align 2 space 1 => load i32 %m, %p align ", "1 space 1", "4 space 1"}}) {
    INFO(start);
    const Comparison runs = compare(start + right);
    CHECK(runs.differed == 0);
    CHECK(runs.distinct >= agreements_per_type);
    CHECK(compare(start + wrong).differed > 0);
  }
}

TEST_CASE("a long sweep of changed rules" * doctest::skip()) {
  auto setting = [](const char* name) { return std::stoul(llvm::sys::Process::GetEnv(name).value()); };
  fmt::print(
      "| Change | Refuted | Ill typed | Never applies | Proved and run | Only run |\n|---|---|---|---|---|---|\n");
  for (unsigned kind = 0; const Tally& tally : sweep(setting("MUTANTS"), setting("SEED"), default_budget / 20))
    fmt::print("| {} | {} | {} | {} | {} | {} |\n", mutation_names[kind++], tally.refuted, tally.ill_typed,
               tally.never_apply, tally.proved, tally.only_run);
}

} // namespace
} // namespace egc::prove
