// The parametric strategy restates what primitives do, so it is checked against proofs at concrete types.

#include "core/error.h"
#include "rules/compile.h"
#include "targets/x86/backend.h"
#include "verify/prove/instance_proof.h"
#include "verify/prove/parametric.h"
#include "verify/run/random.h"

#include <doctest/doctest.h>

#include <set>

namespace egc::prove {
namespace {

std::vector<RuleSource> generic_sources() {
  std::vector<RuleSource> sources = sources_of(x86::backend().library());
  std::erase_if(sources, [](const RuleSource& source) { return !source.path.starts_with("rules/generic/"); });
  return sources;
}

/// Makes one slip in a file of rules that move bits. Gives what it did, or nothing if the file had no place for it.
std::string mutate(run::Random& random, std::vector<RuleSource>& sources) {
  static constexpr std::pair<std::string_view, std::string_view> slips[] = {
      {" + ", " - "},        {" - ", " + "},     {" < ", " <= "},
      {" <= ", " > "},       {", 0, ", ", 1, "}, {"(%a", "(%b"},
      {"(%b", "(%a"},        {"(zext", "(sext"}, {"(sext", "(zext"},
      {"~>", "=>"},          {"%low", "%high"},  {"/ 8", "/ 16"},
      {"min(", "max("},      {", H, ", ", 0, "}, {"first_lanes(%", "other_lanes(%"},
      {", O, ", ", O + 1, "}};
  const std::string_view name =
      random.pick({"slices.egr", "extension.egr", "memory.egr", "splitting.egr", "vectors.egr"});
  const auto source = std::ranges::find_if(sources, [&](const RuleSource& file) { return file.path.ends_with(name); });
  REQUIRE(source != sources.end());
  const auto [from, to] = random.pick(slips);
  const std::size_t at = source->text.find(from, random.below(source->text.size()));
  if (at == std::string::npos) return "";
  source->text.replace(at, from.size(), to);
  return fmt::format("'{}' for '{}' at byte {} of {}", to, from, at, name);
}

TEST_CASE("what is proved for all sizes holds at each, after any slip in a rule") {
  constexpr unsigned budget = default_budget / 50, mutants = 100;
  const std::vector<RuleSource> original = generic_sources();
  std::set<std::string> seen;
  const Library sound = Library::own(compile_rules(original));
  for (const Rule& rule : sound.rules) seen.insert(rule_claim(sound, rule).fingerprint());

  run::Random random(1);
  unsigned accepted = 0, rejected = 0;
  while (accepted + rejected < mutants) {
    std::vector<RuleSource> sources = original;
    const std::string slip = mutate(random, sources);
    if (slip.empty()) continue;
    std::vector<Claim> changed;
    try {
      const Library library = Library::own(compile_rules(sources));
      for (const Rule& rule : library.rules)
        if (Claim claim = rule_claim(library, rule); !seen.contains(claim.fingerprint())) changed.push_back(claim);
    } catch (const Error&) {
      continue; // The rule compiler caught it.
    }
    if (changed.empty()) continue;
    const Claim& claim = changed[random.below(changed.size())];
    z3::context context;
    if (!prove_parametric(context, claim, budget).is_proved) {
      ++rejected;
      continue;
    }
    ++accepted;
    INFO(slip);
    InstanceCursor cursor(claim);
    for (unsigned i = 0; i < 12 && cursor.sample(); ++i) {
      REQUIRE(cursor.typing_fault() == nullptr);
      CHECK(prove_instance(context, claim, cursor.instance(), budget).reason == "");
    }
  }
  CHECK(accepted > 0);
  CHECK(rejected > accepted);
}

} // namespace
} // namespace egc::prove
