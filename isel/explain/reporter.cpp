#include "isel/explain/reporter.h"

#include "isel/dump.h"
#include "isel/explain/comments.h"
#include "isel/explain/notes.h"

#include <llvm/Support/raw_ostream.h>

namespace egc {

Reporter::Reporter(const ir::Module& module, const CompileOptions& options, ValueGraph& graph, CostModel& costs,
                   Saturator& saturator)
    : module_(module), options_(options), graph_(graph), costs_(costs) {
  if (options.explain || options.record_rules || options.inspect || options.dump || options.statistics)
    saturator.record_in(&trace_.emplace(graph));
}

void Reporter::begin(const ir::Function& function) {
  function_ = &function;
  record = {.name = function.name, .number = function.number};
  proof_.reset();
  is_passed_over_ = false;
  provenance_.reset();
  selection_.reset();
}

void Reporter::clear() {
  if (trace_) trace_->clear();
}

void Reporter::add_search(double cost, const CoverProof& proof) {
  proof_ = proof;
  record.cost = cost;
  record.lower_bound = proof.lower_bound;
  record.is_cheapest = proof.is_cheapest;
  if (options_.statistics) llvm::errs() << record.name << ": " << proof.steps << " steps of search\n";
}

std::string Reporter::describe_search() const {
  const std::string verdict = record.is_cheapest ? "proved cheapest in its e-graph"
                                                 : fmt::format("none in its e-graph below {:.2f}", record.lower_bound);
  return fmt::format("{} Cover of cost {:.2f}: {}{}\n", costs_.target.comment_sign(), record.cost, verdict,
                     is_passed_over_ ? "; another gave cheaper code" : "");
}

void Reporter::add_cover(const Cover* cover) {
  if (options_.record && cover != nullptr && !proof_) record.cost = cover->cost();
  record.nodes = graph_.node_limit();
  record.classes = graph_.class_count();
  if (!trace_ || selection_) return;
  trace_->finish();
  const Selection& selection =
      selection_.emplace(Selection{module_, record.number, *function_, graph_, costs_, *trace_, cover});
  const auto print = [&](const std::string& text) { llvm::errs() << record.name << ": " << text; };
  if (options_.dump) print(describe_graph(graph_, *trace_));
  if (options_.dump && cover != nullptr) print(describe_cover(graph_, *cover));
  if (options_.statistics) print(describe_work(graph_, *trace_));
  if (options_.inspect) options_.inspect(selection);
  if (cover != nullptr && (options_.explain || options_.record_rules)) provenance_.emplace(selection);
  if (cover != nullptr && options_.record_rules)
    for (const Declared& rule : provenance_->selected())
      record.rules.push_back({std::string(rule.name), line_of(graph_.library, rule)});
}

void Reporter::add_allocation(MachineFunction& code, const RegisterFiles& files) {
  if (!options_.explain && !options_.record && !options_.record_rules) return;
  const auto spills_to = [&](const MachineOperand& from, const MachineOperand& to) {
    const auto& locations = graph_.library.locations;
    return files[locations[from.location].file].spill_file == locations[to.location].file;
  };
  for (MachineInstruction& instruction : code.instructions) {
    Note note = added_note;
    if (instruction.role == MachineInstruction::Move) {
      const MachineOperand &from = instruction.inputs[0], &to = instruction.results[0];
      note = spills_to(from, to) ? spill_note : spills_to(to, from) ? reload_note : move_note;
    }
    record.spills += note == spill_note ? 1 : 0;
    record.reloads += note == reload_note ? 1 : 0;
    if (options_.explain && instruction.note == no_note) instruction.note = note;
  }
}

void Reporter::add_assembly(std::string& out, std::size_t start) {
  if (options_.explain)
    out.replace(start, out.npos, explain_assembly(*selection_, *provenance_, std::string_view(out).substr(start)));
  if (proof_) out += describe_search();
}

} // namespace egc
