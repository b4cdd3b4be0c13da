// What happens to one function. isel/pipeline/module.cpp does it to each.

#include "isel/pipeline/stages.h"

#include "isel/allocate.h"
#include "isel/extract/emit.h"
#include "isel/insert.h"
#include "isel/prepare.h"
#include "isel/timing.h"
#include "rules/resolve.h"

#include <llvm/Support/raw_ostream.h>

namespace egc {

MachineFunction Pipeline::generate(ir::Function& function, const Effort& effort) {
  reporter_.begin(function);
  reset(effort);
  flow_ = timed("prepare", [&] { return prepare(function, *target, effort.improves_ir); });
  const bool searches = effort.extractor == ExtractorChoice::Exact;
  const Cover& cover = cover_.emplace(searches ? select_best(function, effort) : select(function, effort));
  reporter_.add_cover(&cover);
  MachineFunction code = emit(function, cover, options_.explain);
  release_selection();
  schedule_and_allocate(code);
  return code;
}

Cover Pipeline::select(ir::Function& function, const Effort& effort) {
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
    return effort.extractor == ExtractorChoice::Tree ? extractor_->extract_trees()
                                                     : extractor_->extract(effort.improvements);
  });
}

MachineFunction Pipeline::emit(const ir::Function& function, const Cover& cover, bool with_notes) {
  graph_.origin = ValueGraph::no_origin;
  MachineFunction code = timed("emit and place", [&] { return emit_cover(cover, graph_, costs_, with_notes); });
  code.source = &function;
  code_cost_ = {};
  if (prices_code_) code_cost_.add_modifiers(code, costs_);
  return code;
}

/// The later stages of a large function can then use that memory, and need no fresh pages. A trace refers to it.
void Pipeline::release_selection() {
  constexpr std::size_t many_nodes = 1 << 16;
  if (graph_.node_limit() < many_nodes || saturator_.trace() != nullptr) return;
  cover_.reset();
  extractor_.emplace(graph_, costs_, saturator_);
  saturator_.release();
  graph_.release();
  flow_ = {};
}

void Pipeline::schedule_and_allocate(MachineFunction& code) {
  timed("schedule", [&] { target->schedule(code); });
  files_ = target->register_files();
  target->limit_registers(*code.source, code, files_);
  timed("allocate", [&] { allocate(code, target->library, files_); });
}

void Pipeline::finish(const ir::Function& function, MachineFunction& code, std::string& out) {
  if (prices_code_) code_cost_.add_instructions(code, costs_, files_);
  const std::size_t start = out.size();
  timed("finish and print", [&] { target->finish(function, code, out); });
  if (prices_code_) code_cost_.correct(std::string_view(out).substr(start), costs_);
}

namespace {

bool disables_rules(const CompileOptions& options) {
  return !options.saturate || !options.disabled_rules.empty() || !options.disabled_files.empty();
}

} // namespace

Pipeline::Pipeline(const Backend& backend, const Library& library, const TargetOptions& cpu, const ir::Module& module,
                   const CompileOptions& options)
    : target(backend.make_target(library, cpu)), module_(module), options_(options), graph_(target->library),
      costs_(*target, graph_), saturator_(graph_, costs_), reporter_(module, options, graph_, costs_, saturator_) {
  saturator_.watch_files_from(backend.library().files.size());
  if (options.check_rewrites) saturator_.record_in(&rewrites_);
  if (disables_rules(options))
    for (const auto [rule, is_disabled] : llvm::enumerate(disabled_rules(target->library, options)))
      if (is_disabled) saturator_.disable(rule);
}

std::string Pipeline::compile(ir::Function& function, std::string& out) {
  const std::size_t start = out.size();
  const unsigned number = function.number;
  try {
    MachineFunction code = generate_at_any_level(function);
    if (options_.check_rewrites) options_.check_rewrites(rewrites_);
    if (options_.check) check_allocation(code, target->library, files_);
    reporter_.add_allocation(code, files_);
    finish(function, code, out);
    reporter_.record.code_cost = code_cost_.cost;
    reporter_.add_assembly(out, start);
    return std::move(code.summary);
  } catch (const Error& error) {
    out.resize(start);
    reporter_.add_cover(nullptr);
    const auto origin = graph_.origin == ValueGraph::no_origin ? std::nullopt : std::optional(graph_.origin);
    throw Error("{}: {}{}", module_.place(number, origin), error.what(),
                disables_rules(options_) ? "; it may need a rule that is turned off" : "");
  }
}

/// Less effort may leave a value without a cover or a kernel without registers, and more may outgrow a limit.
MachineFunction Pipeline::generate_at_any_level(ir::Function& function) {
  const Effort effort = effort_for(options_);
  const unsigned number = function.number;
  try {
    return generate(function, effort);
  } catch (const Error& error) {
    if (options_.level == usual_level) throw;
    if (options_.statistics) llvm::errs() << function.name << ": compiled again at -O2: " << error.what() << '\n';
    function = module_.translate(number, operation_resolver(target->library));
    return generate(function, {.extractor = effort.extractor});
  }
}

void Pipeline::reset(const Effort& effort) {
  graph_.clear();
  saturator_.clear(effort.fuel);
  reporter_.clear();
  rewrites_.clear();
}

} // namespace egc
