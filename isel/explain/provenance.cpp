#include "isel/explain/provenance.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

namespace egc {

namespace {

// A long run of instructions that folds into one would otherwise be told again for each of its values.
constexpr std::size_t max_chain_firings = 100, max_chain_links = 1000;

} // namespace

llvm::SmallVector<Opcode, 2> instructions_of(const Selection& selection, SlotId slot, OptionId option) {
  const Choices& choices = selection.cover->choices;
  const Library& library = selection.graph.library;
  const Way& way = choices.ways[option];
  if (way.kind == Way::Copy)
    return {library.forms[selection.costs.copies_into(choices.demands[slot].location)[way.index].form].instruction};
  if (way.kind != Way::Instruction && way.kind != Way::Result) return {};
  const Opcode main = selection.graph.node(way.node).op;
  if (main < primitive_count) return {};
  llvm::SmallVector<Opcode, 2> instructions{main};
  if (way.modified != no_id)
    for (const Modifier& modifier : choices.modified[way.modified].variant.modifiers)
      instructions.push_back(library.forms[modifier.form].instruction);
  return instructions;
}

NodeId top_node(const Selection& selection, SlotId slot) {
  const ValueGraph& graph = selection.graph;
  const Choices& choices = selection.cover->choices;
  const Way& way = choices.ways[selection.cover->chosen[slot]];
  if (way.kind == Way::Result && way.index != 0)
    return graph.lookup({OtherResult, std::bit_cast<std::uint64_t>(ResultReference{way.node, way.index}), {}});
  NodeId top = way.node;
  if (way.modified != no_id)
    for (const NodeId modifier : choices.modified[way.modified].nodes)
      if (graph.library.operations[graph.node(modifier).op].modifies == Operation::AResult) top = modifier;
  return top;
}

Provenance::Provenance(const Selection& selection)
    : selection_(selection), trace_(selection.trace), choices_(selection.cover->choices),
      chosen_(selection.cover->chosen), slots_(used_slots(*selection.cover)), links_(choices_.slots.size()),
      reads_(choices_.slots.size()), selected_(trace_.firings.size()) {
  llvm::DenseMap<ClassId, llvm::SmallVector<TermId, 1>> inserted;
  for (const TermId term : trace_.inserted) inserted[trace_.class_of(term)].push_back(term);
  // The operands of a call, like roots, have no terms of their own.
  llvm::DenseSet<SlotId> roots(choices_.roots.begin(), choices_.roots.end());
  for (const SlotId slot : slots_)
    if (choices_.ways[chosen_[slot]].kind == Way::Call) roots.insert_range(choices_.operands_of(chosen_[slot]));
  for (const SlotId slot : slots_) {
    // Many unrelated instructions may be simplified to one constant, so only its users can say which they meant.
    const ClassId value = choices_.demands[slot].value;
    if (value != no_id && (selection.graph.value_of(value) == nullptr || roots.contains(slot)))
      for (const TermId term : inserted.lookup(value)) reach(slot, term);
    reach_operands(slot);
  }
  select_firings();
}

/// The term that a slot has for one that it serves. That of a copy is the same.
TermId Provenance::served_by(SlotId slot, TermId term) const {
  if (const TermId constant = trace_.constant_of(term); constant != no_id) return constant;
  const NodeId top = top_node(selection_, slot);
  return top != no_id ? trace_.term_of(top) : term;
}

/// Records that a slot serves a term.
void Provenance::reach(SlotId slot, TermId term) {
  for (;; slot = choices_.operands_of(chosen_[slot])[0]) {
    links_[slot].push_back({term, served_by(slot, term)});
    if (!is_copied(slot)) return;
  }
}

bool Provenance::is_copied(SlotId slot) const {
  return choices_.ways[chosen_[slot]].kind == Way::Copy && !choices_.operands_of(chosen_[slot]).empty();
}

/// Where a user's rules only came back to a value of the IR, they are no concern of what computes that value.
void Provenance::read(SlotId user, SlotId source, TermId term) {
  SlotId maker = source;
  while (is_copied(maker)) maker = choices_.operands_of(chosen_[maker])[0];
  if (trace_.terms[term].maker != no_id && trace_.constant_of(term) == no_id)
    for (const auto& step : path({term, served_by(maker, term)})) {
      if (trace_.terms[step.to].maker != no_id) continue;
      reads_[user].push_back({term, step.to});
      return reach(source, step.to);
    }
  reach(source, term);
}

/// Follows the operands of a slot's node, through the nodes that it absorbs, to other slots and to immediates.
void Provenance::reach_operands(SlotId slot) {
  const Way& way = choices_.ways[chosen_[slot]];
  const NodeId top = top_node(selection_, slot);
  if (top == no_id || way.kind == Way::Result) return;
  llvm::SmallVector<NodeId, 4> absorbed{way.node};
  if (way.modified != no_id) llvm::append_range(absorbed, choices_.modified[way.modified].nodes);
  llvm::erase(absorbed, top);

  for (llvm::SmallVector<NodeId, 4> work{top}; !work.empty();) {
    for (const TermId operand : trace_.terms[trace_.term_of(work.pop_back_val())].operands) {
      const ClassId value = trace_.class_of(operand);
      const auto inner = llvm::find_if(absorbed, [&](NodeId node) { return selection_.graph.class_of(node) == value; });
      if (inner != absorbed.end()) {
        links_[slot].push_back({operand, trace_.term_of(*inner)});
        work.push_back(*inner);
        absorbed.erase(inner);
        continue;
      }
      const auto slots = choices_.operands_of(chosen_[slot]);
      const auto source = llvm::find_if(slots, [&](SlotId other) { return choices_.demands[other].value == value; });
      if (source != slots.end())
        read(slot, *source, operand);
      else if (const TermId constant = trace_.constant_of(operand); constant != no_id)
        links_[slot].push_back({operand, constant});
    }
  }
}

std::vector<egraph::Explanations::Step> Provenance::path(Link link) const {
  return trace_.equalities.explain(link.from, link.to).value_or(std::vector<egraph::Explanations::Step>());
}

/// Two terms that no rule joined are equal because their operands are, or because those are constants.
void Provenance::link_operands(TermId term, TermId other, std::vector<Link>& links) const {
  const auto& others = trace_.terms[other].operands;
  for (const TermId operand : trace_.terms[term].operands) {
    const auto* twin =
        llvm::find_if(others, [&](TermId id) { return trace_.class_of(id) == trace_.class_of(operand); });
    const TermId equal = twin != others.end() ? *twin : trace_.constant_of(operand);
    if (equal != no_id) links.push_back({operand, equal});
  }
}

void Provenance::select_firings() {
  std::vector<Link> work;
  for (const SlotId slot : slots_) {
    llvm::append_range(work, links_[slot]);
    llvm::append_range(work, reads_[slot]);
  }
  llvm::DenseSet<std::pair<TermId, TermId>> seen;
  while (!work.empty()) {
    const Link link = work.back();
    work.pop_back();
    for (const auto& step : path(link)) {
      if (!seen.insert(std::minmax(step.from, step.to)).second) continue;
      if (step.reason == egraph::congruence) {
        link_operands(step.from, step.to, work);
        link_operands(step.to, step.from, work);
      } else {
        selected_[step.reason] = true;
        llvm::append_range(work, trace_.firings[step.reason].parts);
      }
    }
  }
}

std::set<Declared> Provenance::selected() const {
  const Library& library = selection_.graph.library;
  std::set<Declared> all;
  for (FiringId firing = 0; firing < selected_.size(); ++firing)
    if (selected_[firing]) all.emplace(library, library.rules[trace_.firings[firing].rule]);
  for (const SlotId slot : slots_)
    for (const Opcode code : instructions_of(selection_, slot, chosen_[slot]))
      all.emplace(library, library.operations[code]);
  return all;
}

Provenance::Chain Provenance::chain(std::span<const SlotId> slots) const {
  Chain chain;
  std::set<FiringId> firings;
  std::vector<Link> work;
  for (const SlotId slot : slots) llvm::append_range(work, links_[slot]);
  const auto add_origin = [&](TermId term) {
    if (trace_.terms[term].origin != ValueGraph::no_origin) chain.origins.insert(trace_.terms[term].origin);
  };
  const auto add_firing = [&](FiringId id) {
    chain.is_cut_short |= firings.size() >= max_chain_firings;
    if (!chain.is_cut_short && firings.insert(id).second) llvm::append_range(work, trace_.firings[id].parts);
  };
  for (const SlotId slot : slots)
    for (const Link& link : reads_[slot])
      for (const auto& step : path(link))
        if (step.reason != egraph::congruence) firings.insert(step.reason);
  for (std::size_t i = 0; i < work.size(); ++i) {
    const Link link = work[i];
    add_origin(link.from);
    for (const auto& step : path(link)) {
      add_origin(step.to);
      if (step.reason != egraph::congruence)
        add_firing(step.reason);
      else if (trace_.terms[step.from].node == no_id && work.size() < max_chain_links)
        link_operands(step.from, step.to, work);
    }
    // A part of a replacement stands for what its rule replaced.
    TermId term = link.from;
    for (FiringId maker = 0; (maker = trace_.terms[term].maker) != no_id && selected_[maker];
         term = trace_.firings[maker].root)
      add_firing(maker);
    add_origin(term);
  }
  // A node may have been made first by a rule that came to nothing, but still for some instruction.
  for (std::size_t i = 0; chain.origins.empty() && i < work.size(); ++i) add_origin(trace_.source_of(work[i].from));
  const Library& library = selection_.graph.library;
  for (const FiringId firing : firings)
    if (const Declared rule(library, library.rules[trace_.firings[firing].rule]);
        !llvm::is_contained(chain.rules, rule))
      chain.rules.push_back(rule);
  return chain;
}

} // namespace egc
