// Compiles files for x86-64, and runs each function on this processor and in the interpreter.

#include "verify/x86/native/runner.h"

#include "core/error.h"
#include "isel/pipeline.h"
#include "rules/resolve.h"
#include "verify/backends.h"
#include "verify/run/apart.h"
#include "verify/run/harness.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>

namespace {

namespace cl = llvm::cl;
using namespace egc;

cl::OptionCategory category("Native runs");
cl::opt<std::string> cpu(cl::Positional, cl::Required, cl::desc("x86-64|core2|penryn|nehalem"), cl::cat(category));
cl::list<std::string> paths(cl::Positional, cl::OneOrMore, cl::desc("FILE..."), cl::cat(category));
cl::opt<unsigned> trials("trials", cl::init(32), cl::desc("Inputs for each function"), cl::cat(category));
cl::opt<std::uint64_t> seed("seed", cl::init(1), cl::desc("Chooses the inputs"), cl::cat(category));

constexpr unsigned seconds_per_file = 120;
constexpr llvm::StringLiteral passed = "passed", undefined = "undefined", failed = "failed";

std::string verdict_on(const ir::Function& function, const Library& library, run::NativeRunner& runner) {
  const run::Verdict verdict =
      run::check_function(function, library, runner, {.trials = trials, .run = {.seed = seed}});
  if (!verdict.failure.empty()) return fmt::format("{}: {}: {}", failed.data(), function.name, verdict.failure);
  return fmt::format("{}: {}", (verdict.compared > 0 ? passed : undefined).data(), function.name);
}

/// A verdict for each function, each ended by a zero byte.
std::string try_file(const std::string& path) {
  try {
    const TargetedModule source = read_file_for(path, {"", {"x86_64-unknown-linux", cpu}});
    const Library& library = source.library;
    const CompiledModule compiled = compile_module(source.module, source.backend, library,
                                                   {.target = source.options, .keep_going = true, .check = true});
    std::string report;
    std::vector<ir::Function> functions;
    for (unsigned i = 0; i < source.module.size(); ++i)
      if (const std::string* error = compiled.error_of(source.module, i))
        report += fmt::format("{}: {}", failed.data(), *error) + '\0';
      else
        functions.push_back(source.module.translate(i, operation_resolver(library)));
    run::NativeRunner runner(compiled.assembly, {cpu});
    runner.prepare(functions);
    for (const ir::Function& function : functions) report += verdict_on(function, library, runner) + '\0';
    return report;
  } catch (const Error& error) {
    return error.what();
  }
}

} // namespace

int main(int argument_count, char** arguments) {
  cl::HideUnrelatedOptions(category);
  cl::ParseCommandLineOptions(argument_count, arguments, "Runs egc's x86-64 code from callers that llc compiles\n");
  llvm::outs().SetUnbuffered();
  unsigned passes = 0, without_inputs = 0, failures = 0;
  for (const std::string& path : paths) {
    const std::string report = run::apart(seconds_per_file, [&] { return try_file(path); });
    for (const llvm::StringRef verdict : llvm::split(report, '\0')) {
      if (verdict.empty()) continue;
      ++(verdict.starts_with(passed) ? passes : verdict.starts_with(undefined) ? without_inputs : failures);
      if (!verdict.starts_with(passed)) llvm::outs() << llvm::sys::path::filename(path) << ": " << verdict << '\n';
    }
  }
  llvm::outs() << fmt::format("{} passed, {} undefined or endless on every input, {} failed\n", passes, without_inputs,
                              failures);
  return failures > 0 ? 1 : 0;
}
