#include "rules/compile.h"
#include "tests/prove/mutants.h"
#include "verify/backends.h"
#include "verify/prove/replay.h"
#include "verify/prove/report/stopwatch.h"
#include "verify/prove/strategy.h"

#include <doctest/doctest.h>
#include <fmt/ranges.h>
#include <llvm/Support/Process.h>

namespace egc::prove {
namespace {

enum Fate : std::uint8_t { Refuted, IllTyped, NeverApplies, ProvedAndRun, OnlyRun, Unsettled };
constexpr std::string_view fate_names[] = {"Refuted",        "Ill typed", "Never applies",
                                           "Proved and run", "Only run",  "Unsettled"};

bool is_confirmed(const Comparison& runs, unsigned types) {
  const unsigned variety = 1U << std::min(runs.input_bits, 6U) >> 1;
  const bool confirm = runs.differed == 0 && runs.agreed >= types * agreements_per_type && runs.distinct >= variety;
  CHECK_MESSAGE(confirm, runs.differed, " runs differ, and ", runs.agreed, " agree, of which ", runs.distinct,
                " are distinct");
  return confirm;
}

Fate judge(const Claim& mutant, const Claim& original, unsigned budget, run::Random& random) {
  const Verdict verdict = prove_claim(mutant, budget);
  INFO(verdict.reason);
  if (verdict.status == Status::Vacuous) {
    const Comparison runs = compare_by_running(mutant, 1, random);
    return runs.agreed + runs.differed == 0 ? NeverApplies : Unsettled;
  }
  if (is_refutation(verdict) && verdict.evidence->values.empty()) return IllTyped;
  if (is_refutation(verdict) && is_repeatable(mutant, *verdict.evidence)) return Refuted;
  const bool is_proved = verdict.status != Status::Failed;
  const unsigned types = is_proved ? 3 : 30; // With no proof beside them, the runs go on for longer.
  const Comparison runs = compare_by_running(mutant, types, random);
  // The solver may give up on guards that nothing passes. Far fewer runs must then pass those of the original.
  if (!is_proved && runs.agreed + runs.differed == 0)
    return compare_by_running(original, 1, random).agreed >= agreements_per_type ? NeverApplies : Unsettled;
  return !is_confirmed(runs, types) ? Unsettled : is_proved ? ProvedAndRun : OnlyRun;
}

struct Trial {
  std::string title;
  Mutation kind;
  Fate fate = Unsettled;
};

/// Takes the targets and the kinds of change in turn, and at random the rules that are written out and proved.
Trial try_mutant(std::uint64_t seed, unsigned number, unsigned budget) {
  run::Random random(run::Random(seed).next() + number);
  const Library& library = all_backends()[number % all_backends().size()]->library();
  const std::size_t kind = number % std::size(mutation_names);
  for (;;) {
    const Rule rule = random.pick(library.rules);
    if (rule.is_assumed || library.find_operation(library[rule.name])) continue;
    const std::optional<Claim> mutant = mutate(library, rule, Mutation(kind), random);
    if (!mutant) continue;
    Trial trial{fmt::format("mutant {}: {} of {} at {}", number, mutation_names[kind], library[rule.name],
                            library.describe(rule.place)),
                Mutation(kind)};
    INFO(trial.title);
    trial.fate = judge(*mutant, rule_claim(library, rule), budget, random);
    CHECK(trial.fate != Unsettled);
    return trial;
  }
}

TEST_CASE("a changed rule is refuted, or else concrete runs confirm that it is still right") {
  unsigned refuted = 0;
  for (unsigned i = 0; i < 36; ++i) refuted += try_mutant(1, i, default_budget / 100).fate <= IllTyped;
  CHECK(refuted >= 18);
}

TEST_CASE("concrete runs pass narrow guards, and tell a wrong rule from a right one") {
  const auto compare = [](const std::string& rule) {
    const Library library = Library::own(compile_rules({{{"a.egr", "simplify r " + rule}}}));
    run::Random random(1);
    return compare_by_running(rule_claim(library, library.rules.back()), 3, random);
  };
  for (const auto& [start, right, wrong] : std::initializer_list<std::array<std::string, 3>>{
           {"and i64 %x, #m => %x if #m | known_", "zero(%x) == -1", "one(%x) == -1"},
           {"ashr i64 %x, 1 => lshr %x, 1 if known_signs(%x) < 4 ", "&& known_zero(%x) >> 63 == 1", ""},
           {"udiv <4 x i32> %x, #d => 0 if #d >> 8 == 0x123456 && known_zero(%x) >> 8 ", "== 0xffffff", "== 0x7fffff"},
           {"concat (extract i64 undef at 8 to i32), i32 %x ~> concat (ctpop %x) * 0x1234567, ", "%x", "~%x"},
           {"load i32 %m, i64 %p align 2 space 1 => load i32 %m, %p align ", "1 space 1", "4 space 1"}}) {
    INFO(start);
    const Comparison runs = compare(start + right);
    CHECK(runs.differed == 0);
    CHECK(runs.distinct >= agreements_per_type * 9 / 10);
    CHECK(compare(start + wrong).differed > 0);
  }
}

TEST_CASE("a long sweep of changed rules" * doctest::skip()) {
  const auto setting = [](const char* name) { return std::stoul(llvm::sys::Process::GetEnv(name).value_or("0")); };
  std::map<Mutation, std::array<unsigned, std::size(fate_names)>> tallies;
  REQUIRE(setting("FIRST") < setting("MUTANTS"));
  for (unsigned i = setting("FIRST"); i < setting("MUTANTS"); ++i) {
    const Stopwatch watch;
    const Trial trial = try_mutant(setting("SEED"), i, default_budget / 20);
    fmt::print(stderr, "{}: {} ({:.1f} s)\n", trial.title, fate_names[trial.fate], watch.seconds());
    ++tallies[trial.kind][trial.fate];
  }
  fmt::print("| Change | {} |\n|---|--:|--:|--:|--:|--:|--:|\n", fmt::join(fate_names, " | "));
  for (const auto& [kind, tally] : tallies)
    fmt::print("| {} | {} |\n", mutation_names[unsigned(kind)], fmt::join(tally, " | "));
}

} // namespace
} // namespace egc::prove
