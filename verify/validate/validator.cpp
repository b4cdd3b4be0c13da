#include "verify/validate/validator.h"

#include "isel/pipeline.h"
#include "rules/resolve.h"
#include "verify/validate/proof.h"

#include <llvm/Support/ThreadPool.h>

#include <atomic>

namespace egc::validate {

namespace {

run::CheckOptions check_options(const Options& options) {
  return {.trials = options.trials, .run = options.run, .whole_volatiles = options.is_own_code};
}

Verdict without_runs(const Translation& translation, AnswerCache& cache, unsigned budget) {
  Proof proof;
  try {
    proof = prove_first_iterations(translation, cache, budget);
  } catch (const run::Unsupported&) {
    throw; // No run has read the code.
  } catch (const Error& error) {
    proof = {Proof::Unfinished, error.what()};
  }
  if (proof.kind != Proof::Proved)
    return {Status::Unsupported, fmt::format("{}, and {}", no_defined_input, proof.detail)};
  return {Status::Tested,
          fmt::format("{}, but the code is right for {} iterations of each loop", no_defined_input, first_iterations)};
}

Proof try_proof(const Translation& translation, AnswerCache& cache, unsigned budget) {
  try {
    return prove_translation(translation, cache, budget);
  } catch (const Error& error) {
    return {Proof::Unfinished, error.what()};
  }
}

Verdict compare(const Translation& translation, AnswerCache& cache, const Options& options) {
  const run::Verdict runs =
      run::check_function(translation.function, translation.target.library, translation.simulator, translation.options);
  if (!runs.failure.empty()) return {Status::Refuted, runs.failure};
  if (!options.proves) return {Status::Tested};
  // Some checkers see only concrete runs, so there must be one.
  const std::optional<Proof> run =
      runs.compared > 0 ? Proof() : run_any_defined_input(translation, cache, options.budget);
  if (run && run->kind == Proof::Refuted) return {Status::Refuted, run->detail};
  if (!run && has_no_defined_input(translation, cache, options.budget))
    return {Status::Proved, "the check is empty: every input has undefined behaviour or an impossible address"};
  if (!run || run->kind == Proof::Unfinished) return without_runs(translation, cache, options.budget);
  const Proof proof = try_proof(translation, cache, options.budget);
  if (proof.kind == Proof::Proved) return {Status::Proved, "", {proof.assumed.begin(), proof.assumed.end()}};
  return {proof.kind == Proof::Refuted ? Status::Refuted : Status::Tested, proof.detail};
}

Verdict judge(const Translation& translation, AnswerCache& cache, const Options& options) {
  const Verdict verdict = compare(translation, cache, options);
  const std::string_view promise = translation.function.unread_promise;
  if (verdict.status != Status::Refuted || options.is_own_code || promise.empty()) return verdict;
  return {Status::Unsupported,
          fmt::format("egc does not read the function's {}, which may excuse this: {}", promise, verdict.detail)};
}

/// Faults of the code come back as differences, so any exception is something that could not be checked. That
/// includes a lack of memory.
Verdict or_unsupported(llvm::function_ref<Verdict()> check) {
  try {
    return check();
  } catch (const std::exception& error) {
    return {Status::Unsupported, error.what()};
  }
}

} // namespace

std::string_view name_of(Status status) {
  constexpr std::string_view names[] = {"proved", "tested", "refuted", "unsupported"};
  return names[unsigned(status)];
}

Verdict validate_function(const ir::Function& function, const Target& target, run::Simulator& simulator,
                          const Options& options) {
  AnswerCache cache;
  return or_unsupported([&] { return judge({function, target, simulator, check_options(options)}, cache, options); });
}

bool has_own_code(const TargetedModule& source, unsigned function) {
  return !source.backend.has_only_kernels || source.module.is_kernel(function);
}

std::vector<Verdict> validate_module(const TargetedModule& source, const std::string& assembly,
                                     const Options& options) {
  const Library& library = source.library;
  source.backend.make_target(library, source.options); // To refuse an unknown CPU.
  std::vector<Verdict> verdicts(source.module.size());
  std::vector<std::optional<ir::Function>> functions(verdicts.size());
  const ir::OperationResolver resolve = operation_resolver(library);
  for (unsigned i = 0; i < verdicts.size(); ++i)
    verdicts[i] = or_unsupported([&] {
      if (has_own_code(source, i)) functions[i] = source.module.translate(i, resolve);
      return Verdict();
    });

  AnswerCache cache;
  std::atomic<unsigned> next = 0;
  auto work = [&] {
    std::map<std::pair<std::string, std::vector<std::string>>,
             std::pair<std::unique_ptr<Target>, std::unique_ptr<run::Simulator>>>
        processors;
    for (unsigned i = next++; i < verdicts.size(); i = next++) {
      if (!functions[i]) continue;
      verdicts[i] = or_unsupported([&] {
        const TargetOptions wanted = options_for(*functions[i], source.options);
        auto& [target, simulator] = processors[{wanted.cpu, wanted.features}];
        if (!target) target = source.backend.make_target(library, wanted);
        if (!simulator) simulator = run::make_simulator(library, wanted, assembly);
        return judge({*functions[i], *target, *simulator, check_options(options)}, cache, options);
      });
    }
  };
  llvm::DefaultThreadPool pool(llvm::hardware_concurrency(options.jobs));
  std::vector<std::shared_future<void>> workers;
  for (unsigned i = 0; i < pool.getMaxConcurrency(); ++i) workers.push_back(pool.async(work));
  pool.wait();
  // A worker that threw has left functions with no verdict.
  for (const std::shared_future<void>& worker : workers) worker.get();
  return verdicts;
}

} // namespace egc::validate
