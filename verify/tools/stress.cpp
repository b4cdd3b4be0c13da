// Runs the modules of llvm-stress through each target, and counts the outcomes by their causes.

#include "core/error.h"
#include "verify/fuzz/fuzz.h"
#include "verify/fuzz/stress_module.h"
#include "verify/run/apart.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/raw_ostream.h>

#include <map>

namespace {

namespace cl = llvm::cl;
using namespace egc;
using fuzz::StressForm;

cl::OptionCategory category("Stress");
cl::list<std::string> cpu_names("cpu", cl::CommaSeparated, cl::list_init<std::string>({"x86-64", "gfx900", "cypress"}),
                                cl::desc("The CPUs to try; x86-64, gfx900 and cypress by default"), cl::cat(category));
cl::opt<unsigned> first_seed("seed", cl::init(1), cl::desc("The first seed"), cl::cat(category));
cl::opt<unsigned> count("count", cl::init(10'000), cl::desc("The number of modules"), cl::cat(category));
cl::opt<unsigned> trials("trials", cl::init(fuzz::Checks().trials), cl::desc("Inputs for each module"),
                         cl::cat(category));
cl::opt<unsigned> budget("budget", cl::desc("Also try proofs, with this budget for each question"), cl::cat(category));
cl::opt<unsigned> level("O", cl::Prefix, cl::init(2), cl::desc("The optimisation level"), cl::cat(category));
cl::opt<unsigned> jobs("j", cl::Prefix, cl::desc("Processes at once; one a core by default"), cl::cat(category));
cl::opt<unsigned> time_limit("seconds", cl::init(20), cl::desc("The processor time that one seed may take"),
                             cl::cat(category));
cl::opt<bool> only_print("print", cl::desc("Print the modules instead of trying them"), cl::cat(category));
cl::opt<bool> is_verbose("verbose", cl::desc("Print each failure whole"), cl::cat(category));
cl::list<StressForm> forms("form", cl::CommaSeparated, cl::desc("The forms of each module to try; both by default"),
                           cl::list_init<StressForm>({StressForm::AsGenerated, StressForm::Defined}), cl::cat(category),
                           cl::values(clEnumValN(StressForm::AsGenerated, "generated", "As llvm-stress wrote it"),
                                      clEnumValN(StressForm::Defined, "defined", "Made to have a meaning")));

constexpr llvm::StringRef failed = "FAILED";

/// One thing that is done with each module.
struct Case {
  const TargetOptions& cpu;
  StressForm form;

  std::string title() const { return cpu.cpu + (form == StressForm::Defined ? ", defined" : ", as generated"); }
  std::string module(const std::string& generated) const {
    return fuzz::adapt_stress_module(generated, fuzz::vocabulary_for(cpu), form);
  }

  /// One line, which outcomes of one cause share.
  std::string outcome(const std::string& generated, unsigned seed) const {
    constexpr llvm::StringRef names[] = {"proved", "tested", "unchecked", "refused", failed};
    // As generated, a module is nearly always undefined on the inputs that runs can find.
    const bool runs = form == StressForm::Defined || budget > 0;
    const auto [kind, detail] = fuzz::try_module(module(generated), cpu, {runs ? trials : 0U, budget, level});
    if (is_verbose && kind == fuzz::Outcome::Failed)
      llvm::errs() << fmt::format("{}, seed {}: {}\n", title(), seed, detail);
    return names[kind].str() + (detail.empty() ? "" : ": " + fuzz::kind_of(detail));
  }
};

using Seeds = std::map<std::string, std::vector<unsigned>>; // By outcome.

/// For each case.
std::vector<Seeds> sweep(std::span<const Case> cases) {
  const auto attempts = run::each_apart(count, {.jobs = jobs, .seconds = time_limit}, [&](std::size_t index) {
    const std::string generated = fuzz::generate_stress_module(first_seed + index);
    std::string lines;
    for (const Case& each : cases) lines += each.outcome(generated, first_seed + index) + '\n';
    return lines;
  });
  std::vector<Seeds> seeds(cases.size());
  for (unsigned index = 0; index < count; ++index) {
    const unsigned seed = first_seed + index;
    if (attempts[index].has_returned) {
      for (unsigned each = 0; const llvm::StringRef line : llvm::split(attempts[index].report, '\n'))
        if (!line.empty()) seeds[each++][line.str()].push_back(seed);
      continue;
    }
    // Each case alone shows which crashed or did not end.
    const std::string generated = fuzz::generate_stress_module(seed);
    const auto alone = run::each_apart(cases.size(), {.jobs = jobs, .seconds = time_limit},
                                       [&](std::size_t each) { return cases[each].outcome(generated, seed); });
    for (const auto [found, attempt] : llvm::zip(seeds, alone))
      found[attempt.has_returned ? attempt.report : failed.str() + ": " + attempt.report].push_back(seed);
  }
  return seeds;
}

/// Whether none failed.
bool report(const Case& each, const Seeds& found) {
  constexpr unsigned shown_seeds = 4;
  std::size_t failures = 0;
  std::string lines;
  for (const auto& [outcome, seeds] : found) {
    if (outcome.starts_with(failed)) failures += seeds.size();
    const auto shown = llvm::map_range(llvm::ArrayRef(seeds).take_front(shown_seeds),
                                       [](unsigned seed) { return std::to_string(seed); });
    lines += fmt::format("{:8} {} (first at {})\n", seeds.size(), outcome, llvm::join(shown, ", "));
  }
  llvm::outs() << each.title() << ": " << count << " modules, " << failures << " failed\n" << lines;
  return failures == 0;
}

void print(std::span<const Case> cases) {
  for (unsigned seed = first_seed; seed < first_seed + count; ++seed)
    for (const std::string generated = fuzz::generate_stress_module(seed); const Case& each : cases)
      llvm::outs() << "; " << each.title() << '\n' << each.module(generated);
}

} // namespace

int main(int argument_count, char** arguments) try {
  cl::HideUnrelatedOptions(category);
  cl::ParseCommandLineOptions(argument_count, arguments, "Tests egc on the modules of llvm-stress\n");
  std::vector<Case> cases;
  for (const std::string& name : cpu_names)
    for (const StressForm form : forms) cases.push_back({fuzz::cpu_named(name), form});
  if (only_print) {
    print(cases);
    return 0;
  }
  bool passed = true;
  for (const auto [each, found] : llvm::zip(cases, sweep(cases))) passed = report(each, found) && passed;
  return passed ? 0 : 1;
} catch (const Error& error) {
  llvm::errs() << "egc-stress: " << error.what() << '\n';
  return 2;
}
