#pragma once

#include "isel/code_cost.h"
#include "isel/effort.h"
#include "isel/explain/reporter.h"
#include "isel/extract/extractor.h"

namespace egc {

/// Compiles functions for one CPU, reusing its tables and memory from one to the next. No function's code depends on
/// those before it.
class Pipeline {
public:
  /// The library is the backend's or an extension of it.
  Pipeline(const Backend& backend, const Library& library, const TargetOptions& cpu, const ir::Module& module,
           const CompileOptions& options);

  /// Appends the function's assembly, and gives its summary. An Error names the place.
  std::string compile(ir::Function& function, std::string& out);
  /// Of the last function, without its time.
  FunctionRecord& record() { return reporter_.record; }
  /// The added rules that only the fuel stopped in the last function.
  std::vector<std::uint32_t> take_runaways() { return saturator_.take_runaways(); }

  const std::unique_ptr<Target> target;

private:
  // pipeline.cpp
  MachineFunction generate(ir::Function& function, const Effort& effort);
  Cover select(ir::Function& function, const Effort& effort);
  MachineFunction emit(const ir::Function& function, const Cover& cover, bool with_notes = false);
  void schedule_and_allocate(MachineFunction& code);
  void finish(const ir::Function& function, MachineFunction& code, std::string& out);
  MachineFunction generate_at_any_level(ir::Function& function);
  void reset(const Effort& effort);
  void release_selection();

  // search.cpp
  Cover select_best(ir::Function& function, const Effort& effort);
  CodeCost search(ir::Function& function, const Effort& effort);
  CodeCost final_cost(const ir::Function& function, const Cover& cover);

  const ir::Module& module_;
  const CompileOptions& options_;

  const bool prices_code_ = options_.record || effort_for(options_).extractor == ExtractorChoice::Exact;
  CodeCost code_cost_; // Of the last code.
  ValueGraph graph_;
  CostModel costs_;
  Saturator saturator_;
  std::optional<Extractor> extractor_{std::in_place, graph_, costs_, saturator_};
  Flow flow_;
  std::optional<Cover> cover_;
  RegisterFiles files_;
  Reporter reporter_;
  std::vector<Rewrite> rewrites_;
};

} // namespace egc
