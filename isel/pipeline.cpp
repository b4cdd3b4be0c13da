#include "isel/pipeline.h"

#include "isel/allocate.h"
#include "isel/code_cost.h"
#include "isel/effort.h"
#include "isel/explain/reporter.h"
#include "isel/extract/emit.h"
#include "isel/insert.h"
#include "isel/prepare.h"
#include "isel/timing.h"
#include "rules/resolve.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>

#include <chrono>
#include <map>

namespace egc {

namespace {

bool disables_rules(const CompileOptions& options) {
  return !options.saturate || !options.disabled_rules.empty() || !options.disabled_files.empty();
}

/// Assigning `{}` to a vector would keep its memory.
void drop_body(ir::Function& function) {
  const auto drop = []<class List>(List& list) { list = List(); };
  drop(function.body);
  drop(function.blocks);
  drop(function.calls);
  drop(function.constants);
}

/// Compiles functions for one CPU, reusing its tables and memory from one to the next.
class Pipeline {
public:
  Pipeline(std::unique_ptr<Target> chosen, const ir::Module& module, const CompileOptions& options)
      : target(std::move(chosen)), module_(module), options_(options), graph_(target->library), costs_(*target, graph_),
        saturator_(graph_, costs_), extractor_(graph_, costs_, saturator_),
        reporter_(module, options, graph_, costs_, saturator_) {
    if (options.check_rewrites) saturator_.record_in(&rewrites_);
    if (disables_rules(options))
      for (const auto [rule, is_disabled] : llvm::enumerate(disabled_rules(target->library, options)))
        if (is_disabled) saturator_.disable(rule);
  }

  /// Gives the function's summary.
  std::string compile(ir::Function& function, unsigned number, std::string& out) {
    MachineFunction code = generate_at_any_level(function, number);
    if (options_.check_rewrites) options_.check_rewrites(rewrites_);
    if (options_.check) check_allocation(code, target->library, files_);
    reporter_.add_allocation(code, files_);
    const std::size_t start = out.size();
    finish(function, number, code, out);
    reporter_.record.code_cost = code_cost_.cost;
    reporter_.add_assembly(out, start);
    return std::move(code.summary);
  }

  /// Of the last function, without its time.
  FunctionRecord& record() { return reporter_.record; }

  /// Ends a compile that threw, and gives the IR instruction that it was working on.
  std::optional<std::uint32_t> fail() {
    reporter_.add_cover(nullptr);
    return graph_.origin == ValueGraph::no_origin ? std::nullopt : std::optional(graph_.origin);
  }

  const std::unique_ptr<Target> target;

private:
  MachineFunction generate(ir::Function& function, unsigned number, const Effort& effort) {
    reporter_.begin(function, number);
    reset(effort);
    flow_ = timed("prepare", [&] { return prepare(function, *target, effort.improves_ir); });
    const Cover cover =
        effort.extractor == ExtractorChoice::Exact ? select_best(function, number, effort) : select(function, effort);
    reporter_.add_cover(&cover_.emplace(cover));
    return allocated_code(function, cover, options_.explain);
  }

  Cover select(ir::Function& function, const Effort& effort) {
    for (;;) {
      graph_.float_mode = function.float_mode;
      graph_.flow = &flow_;
      const std::vector<Decision> decisions =
          timed("insert and saturate", [&] { return insert_and_saturate(function, *target, graph_, saturator_); });
      if (decisions.empty()) break;
      reset(effort);
      flow_ = decide_branches(function, *target, decisions);
    }
    if (effort.saturates_further) saturator_.lower_selected();
    return timed("extract", [&] {
      return effort.extractor == ExtractorChoice::Tree ? extractor_.extract_trees()
                                                       : extractor_.extract(effort.improvements);
    });
  }

  MachineFunction allocated_code(const ir::Function& function, const Cover& cover, bool with_notes = false) {
    graph_.origin = ValueGraph::no_origin;
    MachineFunction code = timed("emit and place", [&] { return emit_cover(cover, graph_, costs_, with_notes); });
    code.source = &function;
    code_cost_ = {};
    if (prices_code_) code_cost_.add_modifiers(code, costs_);
    timed("schedule", [&] { target->schedule(code); });
    files_ = target->register_files();
    target->limit_registers(function, code, files_);
    timed("allocate", [&] { allocate(code, target->library, files_); });
    return code;
  }

  void finish(const ir::Function& function, unsigned number, MachineFunction& code, std::string& out) {
    if (prices_code_) code_cost_.add_instructions(code, costs_, files_);
    const std::size_t start = out.size();
    timed("finish and print", [&] { target->finish(function, number, code, out); });
    if (prices_code_) code_cost_.correct(std::string_view(out).substr(start), costs_);
  }

  /// Copies and spills come after extraction, so the cheapest cover may not give the cheapest code. This finishes it
  /// and its rivals, among them that of -O2's smaller graph, and keeps the best.
  Cover select_best(ir::Function& function, unsigned number, const Effort& effort) {
    if (!effort.saturates_further) {
      search(function, number, effort);
      return extractor_.cover();
    }
    const Effort usual;
    ir::Function usual_function = function;
    Flow other_flow = flow_; // Selection may drop branches.
    reset(usual);
    const CodeCost usual_cost = final_cost(usual_function, number, select(usual_function, usual));
    std::swap(flow_, other_flow);
    reset(effort);
    if (!usual_cost.beats(search(function, number, effort))) return extractor_.cover();
    reporter_.pass_over_search();
    reset(usual);
    function = std::move(usual_function);
    flow_ = std::move(other_flow);
    return select(function, usual);
  }

  /// Leaves the extractor with the cover whose code is cheapest, and gives that cost.
  CodeCost search(ir::Function& function, unsigned number, const Effort& effort) {
    select(function, effort);
    const Finalists search = timed("search", [&] { return extractor_.search(); });
    CodeCost least{infinite_cost};
    std::size_t best = 0;
    for (const auto [index, chosen] : llvm::enumerate(search.covers)) {
      if (const CodeCost cost = final_cost(function, number, extractor_.adopt(chosen)); cost.beats(least)) {
        least = cost;
        best = index;
      }
    }
    reporter_.add_search(extractor_.adopt(search.covers[0]).cost(), search.proof);
    if (best != 0) reporter_.pass_over_search();
    extractor_.adopt(search.covers[best]);
    return least;
  }

  /// Infinite if the cover has no code, as when it needs more registers than a target without spills has.
  CodeCost final_cost(const ir::Function& function, unsigned number, const Cover& cover) try {
    MachineFunction code = allocated_code(function, cover);
    std::string assembly;
    finish(function, number, code, assembly);
    return code_cost_;
  } catch (const Error& error) {
    if (options_.statistics) llvm::errs() << function.name << ": a cover has no code: " << error.what() << '\n';
    return {infinite_cost};
  }

  /// Less effort may leave a value without a cover or a kernel without registers, and more may outgrow a limit.
  MachineFunction generate_at_any_level(ir::Function& function, unsigned number) {
    const Effort effort = effort_for(options_);
    try {
      return generate(function, number, effort);
    } catch (const Error& error) {
      if (options_.level == usual_level) throw;
      if (options_.statistics) llvm::errs() << function.name << ": compiled again at -O2: " << error.what() << '\n';
      function = module_.translate(number, operation_resolver(target->library));
      return generate(function, number, {.extractor = effort.extractor});
    }
  }

  void reset(const Effort& effort) {
    graph_.clear();
    saturator_.clear(effort.fuel);
    reporter_.clear();
    rewrites_.clear();
  }

  const ir::Module& module_;
  const CompileOptions& options_;

  const bool prices_code_ = options_.record || effort_for(options_).extractor == ExtractorChoice::Exact;
  CodeCost code_cost_; // Of the last code.
  ValueGraph graph_;
  CostModel costs_;
  Saturator saturator_;
  Extractor extractor_;
  Flow flow_;
  std::optional<Cover> cover_;
  RegisterFiles files_;
  Reporter reporter_;
  std::vector<Rewrite> rewrites_;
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
  std::map<TargetOptions, Pipeline> pipelines;
  const auto pipeline_for = [&](const TargetOptions& target) -> Pipeline& {
    if (!pipelines.contains(target))
      pipelines.try_emplace(target, backend.make_target(library, target), module, options);
    return pipelines.at(target);
  };
  const Target& default_target = *pipeline_for(options.target).target;
  const ir::OperationResolver resolve = operation_resolver(library);

  CompiledModule compiled;
  std::vector<FinishedFunction> finished;
  for (unsigned number = 0; number < module.size() && (options.keep_going || compiled.errors.empty()); ++number) {
    if (backend.has_only_kernels && !module.is_kernel(number)) continue;
    std::optional<ir::Function> function;
    Pipeline* pipeline = nullptr;
    const std::size_t kept = compiled.assembly.size();
    const auto start = std::chrono::steady_clock::now();
    try {
      function = timed("translate", [&] { return module.translate(number, resolve); });
      pipeline = &pipeline_for(options_for(*function, options.target));
      std::string summary = pipeline->compile(*function, number, compiled.assembly);
      if (options.record || options.record_rules) {
        FunctionRecord& record = compiled.records.emplace_back(std::move(pipeline->record()));
        record.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
      }
      drop_body(*function);
      finished.push_back({std::move(*function), std::move(summary)});
    } catch (const Error& error) {
      compiled.assembly.resize(kept);
      // The reader's errors name their own place.
      const auto origin = pipeline != nullptr ? pipeline->fail() : std::nullopt;
      compiled.errors.push_back((function ? module.place(number, origin) + ": " : "") + error.what());
      if (pipeline != nullptr && disables_rules(options))
        compiled.errors.back() += "; it may need a rule that is turned off";
    }
  }
  if (module.size() != 0 && finished.empty() && compiled.errors.empty())
    compiled.errors.push_back(
        module.path() +
        ": no function is a kernel; this target compiles those that are amdgpu_kernel, and inlines the others");
  if (!compiled.errors.empty() && !options.keep_going) return compiled;
  timed("print data", [&] { default_target.end_module(module, finished, compiled.assembly); });
  if (options.object)
    compiled.object = timed("assemble", [&] { return default_target.object(compiled.assembly, finished); });
  return compiled;
}

} // namespace egc
