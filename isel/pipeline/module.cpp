// Compiles a module. Each thread takes the next few functions, and their results are joined in the module's order.

#include "core/fatal.h"
#include "isel/pipeline/stages.h"
#include "isel/timing.h"
#include "rules/resolve.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/thread.h>

#include <atomic>
#include <chrono>
#include <future>
#include <map>
#include <mutex>

namespace egc {

namespace {

// Threads translate one at a time. They take this many instructions at once, so as to meet seldom.
constexpr std::size_t share_size = 256;
constexpr unsigned stack_bytes = 16 << 20;

using Clock = std::chrono::steady_clock;

/// One thread's pipelines, by CPU.
class Pipelines {
public:
  Pipelines(const ir::Module& module, const Backend& backend, const Library& library, const CompileOptions& options)
      : module_(module), backend_(backend), library_(library), options_(options) {}

  Pipeline& at(const TargetOptions& target) {
    return made_.try_emplace(target, backend_, library_, target, module_, options_).first->second;
  }

  /// An Error names the function.
  Pipeline& of(const ir::Function& function) try {
    return at(options_for(function, options_.target));
  } catch (const Error& error) {
    throw Error("{}: {}", module_.place(function.number), error.what());
  }

private:
  const ir::Module& module_;
  const Backend& backend_;
  const Library& library_;
  const CompileOptions& options_;
  std::map<TargetOptions, Pipeline> made_;
};

/// Neighbouring functions, translated.
struct Share {
  struct Source {
    ir::Function function;
    Clock::duration time;
  };
  unsigned index = 0;
  std::vector<Source> sources;
  std::optional<std::string> error; // Of the function after them.
};

/// What some functions have come to.
struct Output : CompiledModule {
  std::vector<FinishedFunction> kernels;

  void append(Output&& more) {
    if (assembly.empty())
      assembly = std::move(more.assembly);
    else
      assembly += more.assembly;
    std::ranges::move(more.errors, std::back_inserter(errors));
    std::ranges::move(more.warnings, std::back_inserter(warnings));
    std::ranges::move(more.records, std::back_inserter(records));
    std::ranges::move(more.kernels, std::back_inserter(kernels));
  }
};

class ModuleCompiler {
public:
  ModuleCompiler(const ir::Module& module, const Backend& backend, const Library& library,
                 const CompileOptions& options)
      : module_(module), backend_(backend), options_(options), resolve_(operation_resolver(library)) {
    if (backend.has_only_kernels) output.kernels.reserve(module.size());
  }

  /// Any number of threads may call it. It ends when no function is left to take.
  void work(Pipelines& pipelines) {
    for (Share share; take(share);) deliver(share.index, compile(share, pipelines));
  }

  Output output;

private:
  bool must_stop(const Output& done) const { return !done.errors.empty() && !options_.keep_going; }

  bool take(Share& share) {
    share.sources.clear();
    share.error.reset();
    const std::lock_guard lock(taking_);
    if (next_function_ == module_.size() || has_stopped_) return false;
    share.index = taken_++;
    try {
      for (std::size_t size = 0; size < share_size && next_function_ < module_.size();) {
        const unsigned number = next_function_++;
        if (backend_.has_only_kernels && !module_.is_kernel(number)) continue;
        const Clock::time_point start = Clock::now();
        share.sources.push_back(
            {timed("translate", [&] { return module_.translate(number, resolve_); }), Clock::now() - start});
        size += 1 + share.sources.back().function.body.size();
      }
    } catch (const Error& error) {
      share.error = error.what();
    }
    return true;
  }

  Output compile(Share& share, Pipelines& pipelines) const {
    Output done;
    for (auto& [function, time] : share.sources) {
      const Clock::time_point start = Clock::now() - time;
      try {
        Pipeline& pipeline = pipelines.of(function);
        std::string summary = pipeline.compile(function, done.assembly);
        const Library& library = pipeline.target->library;
        for (const std::uint32_t rule : pipeline.take_runaways())
          done.warnings.push_back(fmt::format("{}: the rule {} fired until the fuel limit stopped it",
                                              module_.place(function.number),
                                              cite(library, {library, library.rules[rule]})));
        if (options_.record || options_.record_rules)
          done.records.emplace_back(std::move(pipeline.record())).seconds =
              std::chrono::duration<double>(Clock::now() - start).count();
        if (backend_.has_only_kernels)
          done.kernels.push_back({{.name = std::move(function.name),
                                   .kernel = std::move(function.kernel),
                                   .attributes = std::move(function.attributes)},
                                  std::move(summary)});
      } catch (const Error& error) {
        done.errors.emplace_back(error.what());
        if (must_stop(done)) return done;
      }
    }
    if (share.error) done.errors.push_back(std::move(*share.error));
    return done;
  }

  void deliver(unsigned index, Output done) {
    if (must_stop(done)) has_stopped_ = true;
    const std::lock_guard lock(delivering_);
    early_.emplace(index, std::move(done));
    for (; !must_stop(output) && early_.contains(delivered_); ++delivered_)
      output.append(std::move(early_.extract(delivered_).mapped()));
  }

  const ir::Module& module_;
  const Backend& backend_;
  const CompileOptions& options_;
  const ir::OperationResolver resolve_;
  std::atomic<bool> has_stopped_ = false;

  std::mutex taking_;
  unsigned next_function_ = 0, taken_ = 0;

  std::mutex delivering_;
  std::map<unsigned, Output> early_; // Those that wait for an earlier share.
  unsigned delivered_ = 0;
};

/// What watches the functions go by sees them one at a time, in order.
unsigned thread_count(const ir::Module& module, const CompileOptions& options) {
  const bool is_watched =
      options.dump || options.statistics || options.inspect || options.check_rewrites || times_passes;
  return is_watched ? 1 : std::min(options.jobs, module.size());
}

/// Threads that are joined however their scope ends.
class Helpers {
public:
  ~Helpers() {
    for (llvm::thread& thread : threads_) thread.join();
  }

  void start(std::packaged_task<void()> task) {
    results_.push_back(task.get_future());
    threads_.emplace_back(std::optional(stack_bytes), std::move(task));
  }
  /// Throws what one of them threw.
  void wait() {
    for (std::future<void>& result : results_) result.get();
  }

private:
  std::vector<llvm::thread> threads_;
  std::vector<std::future<void>> results_;
};

} // namespace

TargetOptions options_for(const ir::Function& function, TargetOptions options) {
  // As in llc, the command line's CPU is only a default, while its features come last.
  if (const std::string* cpu = function.attribute("target-cpu"); cpu != nullptr && !cpu->empty()) options.cpu = *cpu;
  if (const std::string* tune = function.attribute("tune-cpu")) options.tune = *tune;
  options.for_size = function.is_for_size();
  if (const std::string* features = function.attribute("target-features")) {
    llvm::SmallVector<llvm::StringRef> parts;
    llvm::SplitString(*features, parts, ",");
    options.features.insert(options.features.begin(), parts.begin(), parts.end());
  }
  return options;
}

CompiledModule compile_module(const ir::Module& module, const Backend& backend, const Library& library,
                              const CompileOptions& options) {
  Pipelines pipelines(module, backend, library, options);
  const Target& target = *pipelines.at(options.target).target;
  ModuleCompiler compiler(module, backend, library, options);
  Helpers helpers;
  for (unsigned count = 1; count < thread_count(module, options); ++count)
    helpers.start(std::packaged_task<void()>([&] {
      const SpareStack spare;
      Pipelines own(module, backend, library, options);
      compiler.work(own);
    }));
  compiler.work(pipelines);
  helpers.wait();

  Output& output = compiler.output;
  if (backend.has_only_kernels && module.size() != 0 && output.kernels.empty() && output.errors.empty())
    output.errors.push_back(
        module.path() +
        ": no function is a kernel; this target compiles those that are amdgpu_kernel, and inlines the others");
  if (output.errors.empty() || options.keep_going) {
    timed("print data", [&] { target.end_module(module, output.kernels, output.assembly); });
    if (options.object)
      output.object = timed("assemble", [&] { return target.object(output.assembly, output.kernels); });
  }
  return std::move(output);
}

} // namespace egc
