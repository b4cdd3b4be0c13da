#include "bench/measure/runs.h"

#include "bench/json.h"
#include "rules/resolve.h"
#include "verify/run/apart.h"
#include "verify/run/harness.h"
#include "verify/run/trials/trial_maker.h"
#include "verify/validate/validator.h"
#include "verify/x86/native/runner.h"

#include <llvm/ADT/STLExtras.h>

namespace egc::bench {

namespace {

constexpr unsigned trial_count = 4;
constexpr std::uint64_t max_instructions = 10'000'000;

/// One compiler's code for one function.
struct Piece {
  unsigned function;
  Compilation* compilation;
  const Output* output;

  Result& result() const { return compilation->results[function]; }
  bool is_egc() const { return compilation->compiler->is_egc; }
  /// llc's kernels for Evergreen may lack an end.
  run::RunOptions run_options() const { return {.assume_end = !is_egc(), .max_instructions = max_instructions}; }
};

/// Keeps what the pieces of a source have in common.
class Runner {
public:
  explicit Runner(const Source& source) : source_(source) {}

  void simulate(const Piece& piece, Result& result) {
    double instructions = 0, cycles = 0;
    const std::vector<run::Trial>& inputs = trials(piece.function);
    for (const run::Trial& trial : inputs) {
      run::Memory memory = trial.before;
      const run::Outcome outcome = processor(piece).simulator->run(trial.launch, memory, piece.run_options());
      instructions += outcome.instructions;
      cycles += outcome.cycles;
    }
    result.figures[Figure::Executed] = instructions / inputs.size();
    if (cycles > 0) result.figures[Figure::Cycles] = cycles / inputs.size();
  }

  void time(const Piece& piece, Result& result) {
    double seconds = 0;
    const std::vector<run::Trial>& inputs = trials(piece.function);
    for (const run::Trial& trial : inputs) {
      run::Memory memory = trial.before;
      seconds += native(*piece.output).seconds_per_call(trial.launch, memory);
    }
    result.figures[Figure::RunTime] = 1e9 * seconds / inputs.size();
  }

  void validate(const Piece& piece, Result& result) {
    const auto& [target, simulator] = processor(piece);
    const ir::Function function = translate(piece.function, target->library);
    const validate::Verdict verdict = validate::validate_function(
        function, *target, *simulator, {.run = {.assume_end = !piece.is_egc()}, .is_own_code = piece.is_egc()});
    result.verdict = name_of(verdict.status);
    result.verdict_detail = verdict.detail;
    result.assumed = verdict.assumed;
  }

private:
  struct Processor {
    std::unique_ptr<Target> target;
    std::unique_ptr<run::Simulator> simulator;
  };

  ir::Function translate(unsigned function, const Library& library) const {
    return source_.targeted.module.translate(source_.numbers[function], operation_resolver(library));
  }

  /// Every compiler's code gets the same ones.
  const std::vector<run::Trial>& trials(unsigned function) {
    if (function != tried_) {
      tried_.reset();
      trials_.clear();
      function_ = translate(function, source_.targeted.library);
      run::TrialMaker maker(function_, source_.targeted.library, 1);
      for (unsigned i = 0; i < trial_count; ++i)
        if (std::optional<run::Trial> trial = maker.next()) trials_.push_back(std::move(*trial));
      tried_ = function;
    }
    if (trials_.empty()) throw Error("no well-defined input was found on which it ends");
    return trials_;
  }

  Processor& processor(const Piece& piece) {
    const TargetOptions options = source_.options_of(piece.function);
    const Library& library = *piece.compilation->library;
    Processor& found = processors_[{piece.output, options}];
    if (!found.simulator)
      found = {source_.targeted.backend.make_target(library, options),
               run::make_simulator(library, options, piece.output->assembly)};
    return found;
  }

  run::NativeRunner& native(const Output& output) {
    const auto [runner, is_new] = natives_.try_emplace(&output, output.assembly);
    if (!is_new) return runner->second;
    std::vector<ir::Function> signatures;
    for (const unsigned function : output.functions) try {
        signatures.push_back(source_.targeted.module.signature(source_.numbers[function]));
      } catch (const Error&) { // It fails again in its own turn.
      }
    runner->second.prepare(signatures);
    return runner->second;
  }

  const Source& source_;
  std::optional<unsigned> tried_;
  ir::Function function_;
  std::vector<run::Trial> trials_;
  std::map<std::pair<const Output*, TargetOptions>, Processor> processors_;
  std::map<const Output*, run::NativeRunner> natives_;
};

/// By function, so that each one's trials are made once.
std::vector<Piece> pieces_of(std::vector<Compilation>& compilations) {
  std::vector<Piece> pieces;
  for (Compilation& compilation : compilations)
    for (const Output& output : compilation.outputs)
      for (const unsigned function : output.functions)
        if (compilation.results[function].is_compiled()) pieces.push_back({function, &compilation, &output});
  std::ranges::sort(pieces, {}, [](const Piece& piece) { return std::pair(piece.function, piece.compilation); });
  return pieces;
}

} // namespace

void run_code(const Source& source, std::vector<Compilation>& compilations, const Options& options) {
  const std::vector<Piece> pieces = pieces_of(compilations);
  Runner runner(source);
  const auto measure = [&](void (Runner::*step)(const Piece&, Result&), const auto& on_failure) {
    const auto attempts = run::each_apart(pieces.size(), {.seconds = options.seconds}, [&](std::size_t i) {
      (runner.*step)(pieces[i], pieces[i].result());
      return to_json(pieces[i].result());
    });
    for (const auto [piece, attempt] : llvm::zip(pieces, attempts))
      if (attempt.has_returned)
        piece.result() = from_json<Result>(attempt.report);
      else
        on_failure(piece.result(), attempt.report);
  };
  if (options.simulates)
    measure(&Runner::simulate,
            [](Result& result, const std::string& cause) { result.notes.push_back("not simulated: " + cause); });
  if (options.times_runs && source.architecture == Architecture::X86)
    measure(&Runner::time,
            [](Result& result, const std::string& cause) { result.notes.push_back("no run time: " + cause); });
  if (options.verifies)
    measure(&Runner::validate, [](Result& result, const std::string& cause) {
      result.verdict = name_of(validate::Status::Unsupported);
      result.verdict_detail = cause;
    });
}

} // namespace egc::bench
