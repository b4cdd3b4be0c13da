// Compiles and runs random programs, and prints each failure shrunk.

#include "verify/fuzz/fuzz.h"

#include "core/error.h"
#include "verify/run/apart.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/raw_ostream.h>

#include <map>

namespace {

namespace cl = llvm::cl;
using namespace egc;
using fuzz::Feature, fuzz::kind_of;

cl::OptionCategory category("Fuzzing");
cl::list<std::string> cpu_names("cpu", cl::CommaSeparated, cl::desc("The CPUs to try; all by default"),
                                cl::cat(category));
cl::opt<std::uint64_t> first_seed("seed", cl::init(1), cl::desc("The first seed"), cl::cat(category));
cl::opt<unsigned> count("count", cl::init(1000), cl::desc("Programs for each CPU"), cl::cat(category));
cl::opt<unsigned> trials("trials", cl::init(8), cl::desc("Inputs for each program"), cl::cat(category));
cl::opt<unsigned> shrinks("shrink", cl::init(200), cl::desc("Attempts at shrinking each failure"), cl::cat(category));
cl::opt<unsigned> most_shown("show", cl::init(2), cl::desc("Failures of each kind to shrink and print"),
                             cl::cat(category));
cl::opt<unsigned> level("O", cl::Prefix, cl::init(2), cl::desc("The optimisation level"), cl::cat(category));
cl::opt<unsigned> budget("budget", cl::desc("Also try proofs, with this budget for each question"), cl::cat(category));
cl::opt<unsigned> jobs("j", cl::Prefix, cl::desc("Processes at once; one a core by default"), cl::cat(category));
cl::opt<bool> only_print("print", cl::desc("Print the programs instead of trying them"), cl::cat(category));
cl::bits<Feature> left_out(
    "without", cl::CommaSeparated, cl::desc("What the programs must not have"), cl::cat(category),
    cl::values(clEnumValN(Feature::Division, "division", "Integer division"),
               clEnumValN(Feature::Conversions, "conversions", "Conversions with double or wide integers"),
               clEnumValN(Feature::Intrinsics, "intrinsics", "The rarer integer intrinsics"),
               clEnumValN(Feature::Floats, "floats", "Float arithmetic"),
               clEnumValN(Feature::Flow, "flow", "Branches and loops"), clEnumValN(Feature::Calls, "calls", "Calls"),
               clEnumValN(Feature::Pressure, "pressure", "More live values than registers"),
               clEnumValN(Feature::Stack, "stack", "Allocas"),
               clEnumValN(Feature::Tables, "tables", "Constant variables"),
               clEnumValN(Feature::Copies, "copies", "memcpy, memmove and memset"),
               clEnumValN(Feature::Atomics, "atomics", "Atomics"),
               clEnumValN(Feature::Barriers, "barriers", "Barriers and local variables"),
               clEnumValN(Feature::Flat, "flat", "Flat pointers"),
               clEnumValN(Feature::Idioms, "idioms", "The types and patterns of SIMD code")));
cl::opt<unsigned> time_limit("seconds", cl::init(20), cl::desc("The processor time that one program may take"),
                             cl::cat(category));

/// In a process of its own, so that crashes and endless loops are failures like any other.
std::string try_apart(const std::string& ir, const TargetOptions& cpu) {
  return run::apart(time_limit, [&] { return fuzz::try_program(ir, cpu, trials, level, budget); });
}

std::string generate(const TargetOptions& cpu, fuzz::Choices& choices) {
  fuzz::Vocabulary vocabulary = fuzz::vocabulary_for(cpu);
  vocabulary.features &= ~left_out.getBits();
  return fuzz::generate_function("f", vocabulary, choices);
}

void print_shrunk(std::uint64_t seed, const TargetOptions& cpu, const std::string& kind) {
  fuzz::Choices failing(seed);
  generate(cpu, failing);
  auto fails_alike = [&](fuzz::Choices& choices) { return kind_of(try_apart(generate(cpu, choices), cpu)) == kind; };
  fuzz::Choices shrunk(fuzz::shrink(failing.tape, fails_alike, shrinks));
  const std::string ir = generate(cpu, shrunk), failure = try_apart(ir, cpu);
  llvm::outs() << "; " << cpu.cpu << ", seed " << seed << '\n';
  for (const llvm::StringRef line : llvm::split(failure, '\n')) llvm::outs() << "; " << line << '\n';
  llvm::outs() << ir << '\n';
}

/// Whether all the programs pass.
bool sweep(const TargetOptions& cpu) {
  const auto attempts = run::each_apart(count, {.jobs = jobs, .seconds = time_limit}, [&](std::size_t index) {
    fuzz::Choices choices(first_seed + index);
    return fuzz::try_program(generate(cpu, choices), cpu, trials, level, budget);
  });
  std::map<std::string, std::vector<std::uint64_t>> kinds; // With their seeds.
  unsigned undefined = 0;
  for (const auto [index, attempt] : llvm::enumerate(attempts)) {
    const std::string kind = kind_of(attempt.report);
    undefined += kind == fuzz::no_trial;
    if (kind.empty() || kind == fuzz::no_trial) continue;
    kinds[kind].push_back(first_seed + index);
    if (kinds[kind].size() <= most_shown) print_shrunk(first_seed + index, cpu, kind);
  }
  llvm::outs() << "; " << cpu.cpu << ": " << count - undefined
               << (kinds.empty() ? " programs passed" : " programs, with failures") << ", and " << undefined
               << " had no well-defined input\n";
  for (const auto& [kind, seeds] : kinds)
    llvm::outs() << fmt::format("; {:6} {} (first at seed {})\n", seeds.size(), kind, seeds[0]);
  return kinds.empty();
}

void print(const TargetOptions& cpu) {
  for (std::uint64_t seed = first_seed; seed < first_seed + count; ++seed) {
    fuzz::Choices choices(seed);
    llvm::outs() << generate(cpu, choices);
  }
}

} // namespace

int main(int argument_count, char** arguments) try {
  cl::HideUnrelatedOptions(category);
  cl::ParseCommandLineOptions(argument_count, arguments, "Tests egc on random programs\n");
  llvm::outs().SetUnbuffered();
  std::vector<TargetOptions> cpus;
  for (const std::string& name : cpu_names) cpus.push_back(fuzz::cpu_named(name));
  bool passed = true;
  for (const TargetOptions& cpu : cpus.empty() ? fuzz::all_cpus() : cpus)
    if (only_print)
      print(cpu);
    else
      passed = sweep(cpu) && passed;
  return passed ? 0 : 1;
} catch (const Error& error) {
  llvm::errs() << "egc-fuzz: " << error.what() << '\n';
  return 2;
}
