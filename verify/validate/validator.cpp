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

Proof try_proof(const Translation& translation, AnswerCache& cache, unsigned budget) {
  try {
    return prove_translation(translation, cache, budget);
  } catch (const run::Unsupported&) {
    throw;
  } catch (const Error& error) {
    return {Proof::Unfinished, error.what()};
  }
}

Verdict compare(const Translation& translation, AnswerCache& cache, const Options& options) {
  const run::Verdict runs =
      run::check_function(translation.function, translation.library, translation.simulator, translation.options);
  if (!runs.failure.empty()) return {Status::Refuted, runs.failure};
  if (!options.proves) return {Status::Tested};
  // Some checkers see only concrete runs, so there must be one.
  if (runs.compared == 0) {
    const std::optional<Proof> run = run_any_defined_input(translation, cache, options.budget);
    if (!run)
      return {Status::Proved, "the check is empty: every input has undefined behaviour or an impossible address"};
    if (run->kind == Proof::Refuted) return {Status::Refuted, run->detail};
    if (run->kind == Proof::Unfinished) return {Status::Unsupported, "no well-defined input was found to run it on"};
  }
  const Proof proof = try_proof(translation, cache, options.budget);
  constexpr Status statuses[] = {Status::Proved, Status::Tested, Status::Refuted};
  return {statuses[proof.kind], proof.detail};
}

Verdict judge(const Translation& translation, AnswerCache& cache, const Options& options) {
  const Verdict verdict = compare(translation, cache, options);
  const std::string_view promise = translation.function.unread_promise;
  if (verdict.status != Status::Refuted || options.is_own_code || promise.empty()) return verdict;
  return {Status::Unsupported,
          fmt::format("egc does not read the function's {}, which may excuse this: {}", promise, verdict.detail)};
}

/// Faults of the code come back as differences, so any Error is something that could not be checked.
Verdict or_unsupported(llvm::function_ref<Verdict()> check) {
  try {
    return check();
  } catch (const Error& error) {
    return {Status::Unsupported, error.what()};
  }
}

} // namespace

std::string_view name_of(Status status) {
  constexpr std::string_view names[] = {"proved", "tested", "refuted", "unsupported"};
  return names[unsigned(status)];
}

Verdict validate_function(const ir::Function& function, const Library& library, run::Simulator& simulator,
                          const Options& options) {
  AnswerCache cache;
  return or_unsupported([&] { return judge({function, library, simulator, check_options(options)}, cache, options); });
}

std::vector<Verdict> validate_module(const TargetedModule& source, const std::string& assembly,
                                     const Options& options) {
  const Library& library = source.backend.library();
  source.backend.make_target(library, source.options); // To refuse an unknown CPU.
  std::vector<Verdict> verdicts(source.module.size());
  std::vector<std::optional<ir::Function>> functions(verdicts.size());
  const ir::OperationResolver resolve = operation_resolver(library);
  for (unsigned i = 0; i < verdicts.size(); ++i)
    verdicts[i] = or_unsupported([&] {
      functions[i] = source.module.translate(i, resolve);
      return Verdict();
    });

  AnswerCache cache;
  std::atomic<unsigned> next = 0;
  auto work = [&] {
    std::map<std::pair<std::string, std::vector<std::string>>, std::unique_ptr<run::Simulator>> simulators;
    for (unsigned i = next++; i < verdicts.size(); i = next++) {
      if (!functions[i]) continue;
      verdicts[i] = or_unsupported([&] {
        const TargetOptions target = options_for(*functions[i], source.options);
        auto& simulator = simulators[{target.cpu, target.features}];
        if (!simulator) simulator = run::make_simulator(library, target, assembly);
        return judge({*functions[i], library, *simulator, check_options(options)}, cache, options);
      });
    }
  };
  llvm::DefaultThreadPool pool(llvm::hardware_concurrency(options.jobs));
  for (unsigned i = 0; i < pool.getMaxConcurrency(); ++i) pool.async(work);
  pool.wait();
  return verdicts;
}

} // namespace egc::validate
