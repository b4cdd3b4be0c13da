// Set EGC_SHOW_SURVIVORS to print each mutant that is not refuted.

#include "core/error.h"
#include "rules/resolve.h"
#include "tests/support/compile.h"
#include "verify/fuzz/generator.h"
#include "verify/validate/validator.h"

#include <doctest/doctest.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <map>

using namespace egc;
using llvm::StringRef;
using validate::Status;

namespace {

enum Mutation : std::uint8_t { Mnemonic, Operand, Immediate, DroppedInstruction, DroppedWait, mutation_count };
constexpr std::string_view mutation_names[] = {"opcode", "operand", "immediate", "dropped instruction", "dropped wait"};

/// Changes one line of a listing, taking new mnemonics and registers from its other lines so that most still read.
class Mutator {
public:
  Mutator(StringRef assembly, std::uint64_t seed) : assembly_(assembly), choices_(seed) {}

  struct Mutant {
    std::string assembly, change;
  };

  std::optional<Mutant> mutate(Mutation kind) {
    const bool drops = kind == DroppedInstruction || kind == DroppedWait;
    const std::vector<StringRef> sites = find(patterns[kind]);
    if (sites.empty()) return std::nullopt;
    const StringRef site = sites[choices_.below(sites.size())];
    const std::string replacement = drops ? "" : kind == Immediate ? other_number(site) : other_like(site, sites);
    if (replacement == site) return std::nullopt;
    const std::size_t at = site.data() - assembly_.data();
    return Mutant{assembly_.take_front(at).str() + replacement + assembly_.substr(at + site.size()).str(),
                  fmt::format("'{}' to '{}' in '{}'", site.str(), replacement, line_of(site).trim().str())};
  }

private:
  // The second group of each is what changes.
  static constexpr const char* patterns[] = {
      "^([ \t]+)([A-Za-z][A-Za-z0-9_]*)[ \t]",
      "([ \t(,])([sv][0-9]+|exec|vcc|[sv]\\[[0-9:]+]|T[0-9]+\\.[XYZW]+|KC0\\[[0-9]+]\\.[XYZW]|PV\\.[XYZW]|%[a-z0-9]+)",
      "([ \t$:])(0x[0-9a-f]+|[0-9]+)",
      "^([ \t]+)([A-Za-z].*)",
      "^([ \t]+)((s_waitcnt|s_nop|WAIT_ACK).*)",
  };

  std::vector<StringRef> find(const char* pattern) const {
    const llvm::Regex regex(pattern);
    std::vector<StringRef> sites;
    for (StringRef line : llvm::split(assembly_, '\n')) {
      if (line.ltrim().starts_with(".") || line.ends_with(":")) continue;
      for (llvm::SmallVector<StringRef> groups; regex.match(line, &groups);) {
        sites.push_back(groups[2]);
        line = line.substr(groups[2].end() - line.begin());
        if (pattern[0] == '^') break;
      }
    }
    return sites;
  }

  StringRef line_of(StringRef site) const {
    const std::size_t at = site.data() - assembly_.data();
    return assembly_.slice(assembly_.rfind('\n', at) + 1, assembly_.find('\n', at));
  }

  std::string other_like(StringRef site, const std::vector<StringRef>& sites) {
    std::vector<StringRef> like;
    for (const StringRef other : sites)
      if (other != site && (llvm::isUpper(site[0]) || other.contains('[') == site.contains('[')) &&
          (site.contains('.') || site[0] == '%' || line_of(other).count(',') == line_of(site).count(',')))
        like.push_back(other);
    return (like.empty() ? site : like[choices_.below(like.size())]).str();
  }

  std::string other_number(StringRef site) {
    std::uint64_t value = 0;
    if (site.getAsInteger(0, value)) return site.str();
    return std::to_string(choices_.percent(50) ? value + 1 : value ^ 1ULL << choices_.below(std::bit_width(value) + 1));
  }

  StringRef assembly_;
  fuzz::Choices choices_;
};

/// Validates mutants of random programs whose code has the text `needed`, until `wanted` of them could be read. It
/// counts those of each kind.
void try_mutants(const TargetRequest& request, const fuzz::Vocabulary& vocabulary, unsigned wanted,
                 std::map<Mutation, unsigned>& tried, StringRef needed = "") {
  constexpr unsigned mutants_of_each = 15;
  const unsigned longest_listing = needed.empty() ? 60 : 160;
  // There is only one concrete run, so most of the work falls to the proof.
  const validate::Options by_proof{.budget = 1'000'000, .trials = 1};
  std::map<Status, unsigned> verdicts;
  unsigned read = 0;
  for (std::uint64_t seed = 0; read < wanted; ++seed) {
    REQUIRE(seed < 1000);
    fuzz::Choices choices(seed);
    const std::string ir = fuzz::generate_function("f", vocabulary, choices);
    INFO(ir);
    const std::string assembly = test::compile_with_egc(ir, request);
    // Products would use up the solver's budget on every mutant.
    if (StringRef(assembly).count('\n') > longest_listing || StringRef(ir).contains("mul") ||
        !StringRef(assembly).contains(needed))
      continue;
    const TargetedModule source = read_text_for(ir, request);
    const Library& library = source.library;
    const ir::Function function = source.module.translate(0, operation_resolver(library));
    const auto target = source.backend.make_target(library, source.options);
    const auto simulate = [&](const std::string& text) { return run::make_simulator(library, source.options, text); };
    if (validate::validate_function(function, *target, *simulate(assembly), by_proof).status != Status::Proved)
      continue;

    Mutator mutator(assembly, seed);
    for (unsigned i = 0; i < mutants_of_each; ++i) {
      const auto mutation = Mutation(i % mutation_count);
      const auto mutant = mutator.mutate(mutation);
      if (!mutant) continue;
      const auto simulator = simulate(mutant->assembly);
      const Status status = validate::validate_function(function, *target, *simulator, by_proof).status;
      ++verdicts[status];
      if (status == Status::Unsupported) continue;
      ++read;
      ++tried[mutation];
      if (status == Status::Refuted) continue;
      const std::string name =
          fmt::format("{}, seed {}, {}: {}", request.options.cpu, seed, mutation_names[mutation], mutant->change);
      if (std::getenv("EGC_SHOW_SURVIVORS") != nullptr)
        fmt::print("{}: {}\n{}{}\n", validate::name_of(status), name, ir, assembly);
      if (status != Status::Proved) continue;
      const run::Verdict runs = run::check_function(function, library, *simulator, {.trials = 60, .run = {.seed = 77}});
      CHECK_MESSAGE(runs.failure.empty(), name, " is proved, yet ", runs.failure, "\n", ir, assembly);
    }
  }
  fmt::print("{}: {} refuted, {} proved, {} tested, {} unreadable\n", request.options.cpu, verdicts[Status::Refuted],
             verdicts[Status::Proved], verdicts[Status::Tested], verdicts[Status::Unsupported]);
  CHECK(verdicts[Status::Refuted] > (needed.empty() ? read * 3 / 4 : read / 2));
}

} // namespace

TEST_CASE("no mutation of correct assembly that changes its behaviour is proved") {
  constexpr unsigned for_each_cpu = 220;
  std::map<Mutation, unsigned> tried;
  for (const char* cpu : {"tahiti", "gfx900"})
    try_mutants(test::target("amdgcn--", cpu), {fuzz::Vocabulary::AmdgcnKernel}, for_each_cpu, tried);
  try_mutants(test::target("r600--", "cypress"), {fuzz::Vocabulary::R600Kernel}, for_each_cpu, tried);
  for (const char* cpu : {"x86-64", "penryn"})
    try_mutants(test::target("x86_64-unknown-linux", cpu), {fuzz::Vocabulary::Function}, for_each_cpu, tried);
  for (unsigned mutation = 0; mutation < mutation_count; ++mutation) CHECK(tried[Mutation(mutation)] >= 50);
}

TEST_CASE("nor is one of code with branches or floats") {
  constexpr unsigned for_each_kind = 60;
  std::map<Mutation, unsigned> tried;
  for (const auto& [feature, needed] :
       {std::pair(fuzz::Feature::Flow, "saveexec"), std::pair(fuzz::Feature::Floats, "_f32")})
    try_mutants(test::target("amdgcn--", "tonga"), {fuzz::Vocabulary::AmdgcnKernel, fuzz::features({feature})},
                for_each_kind, tried, needed);
}
