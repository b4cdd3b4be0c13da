#include "isel/extract/whereabouts.h"

#include <llvm/ADT/STLExtras.h>

namespace egc {

namespace {
constexpr std::uint8_t anywhere = 255;
} // namespace

Whereabouts::Whereabouts(const ValueGraph& graph, const CostModel& costs) : graph_(graph) {
  if (costs.target.flow_model() != FlowModel::Free) return;
  portable_ = graph.library.tag("portable");
  for (const auto [id, location] : llvm::enumerate(graph.library.locations)) divisible_ |= !location.opaque << id;
  std::array<Set, max_locations> targets{};
  for (LocationId to = 0; to < max_locations; ++to)
    for (const CostModel::Copy& copy : costs.copies_into(to))
      for (unsigned from = copy.source.locations; from != 0; from &= from - 1)
        targets[std::countr_zero(from)] |= 1 << to;
  for (unsigned avoided = 0; avoided <= max_locations; ++avoided) {
    auto& closures = closures_[avoided];
    for (LocationId start = 0; start < max_locations; ++start) {
      Set reached = 0;
      for (unsigned open = 1U << start & ~(1U << avoided); open != 0; open &= ~(reached | 1U << avoided)) {
        reached |= open & -open;
        open |= targets[std::countr_zero(open)];
      }
      for (unsigned below = 0; below < 1U << start; ++below) closures[below | 1U << start] = closures[below] | reached;
    }
  }
}

void Whereabouts::find() {
  if (portable_ == 0) return;
  made_.assign(graph_.class_limit(), 0);
  wanted_.assign(graph_.class_limit(), 0);
  for (const Root& root : graph_.roots) wanted_[graph_.find(root.value)] |= 1 << root.location;
  for (const CallPlaces& call : graph_.calls)
    for (const CallPlaces::Operand& input : call.inputs) wanted_[graph_.find(input.value)] |= 1 << input.location;
  const auto& operations = graph_.library.operations;
  for (NodeId id = graph_.node_limit(); id-- > 0;) {
    const egraph::Node& node = graph_.node(id);
    if (operations[node.op].kind == Operation::Instruction)
      note_wishes(node);
    else if (node.op == ImplementedBy || (node.state == egraph::Node::Listed && is_view(node)))
      for (const ClassId child : graph_.children(node)) wanted_[graph_.find(child)] |= wanted_[graph_.class_of(id)];
  }
  for (NodeId id = 0; id < graph_.node_limit(); ++id) made_[graph_.class_of(id)] |= made_by(id);
  for (Set& made : made_)
    if (made == 0) made = anywhere;
}

void Whereabouts::note_wishes(const egraph::Node& instruction) {
  const Form& form = form_of(instruction);
  const bool is_portable = (form.tags & portable_) != 0;
  const auto places = graph_.library[form.inputs];
  const auto children = graph_.children(instruction);
  const Set passed_on = is_portable ? wanted_[graph_.find(instruction.added_to)] : anywhere;
  for (unsigned i = 0; i < places.size(); ++i) wanted_[graph_.find(children[i])] |= places[i].locations & passed_on;
}

bool Whereabouts::is_detour(NodeId id) const {
  const egraph::Node& instruction = graph_.node(id);
  const Form& form = form_of(instruction);
  if ((form.tags & portable_) == 0 || made_.empty()) return false;
  const auto places = graph_.library[form.inputs];
  const Set result = graph_.library[form.results][0].locations, file = result != 0 ? result : places.back().locations;
  const auto is_there = [&](ClassId operand) {
    const ClassId value = graph_.find(operand);
    const Facts& facts = graph_.facts(value);
    return facts.bits != 0 && facts.constant == no_constant && ((made_[value] | wanted_[value]) & file) != 0;
  };
  return (wanted_[graph_.class_of(id)] & result) == 0 && std::ranges::none_of(graph_.children(instruction), is_there);
}

Whereabouts::Set Whereabouts::made_by(NodeId id) const {
  const egraph::Node& node = graph_.node(id);
  const Library& library = graph_.library;
  if (node.op >= primitive_count) {
    const Operation& operation = library.operations[node.op];
    if (operation.kind != Operation::Instruction || is_detour(id)) return 0;
    return operation.modifies == Operation::AResult ? anywhere : library[form_of(node).results][0].locations;
  }
  const auto children = graph_.children(node);
  switch (node.op) {
  case Argument:
  case Phi: return 1 << graph_.inputs[node.payload].location;
  case OtherResult: {
    if (!children.empty()) return anywhere;
    const auto [instruction, result] = std::bit_cast<ResultReference>(node.payload);
    return library[form_of(graph_.node(instruction)).results][result].locations;
  }
  case CallResult: {
    const egraph::Node& call = graph_.node(graph_.founder(graph_.find(children[0])));
    return 1 << graph_.calls[call.payload].results[node.payload].location;
  }
  case Constant:
  case Undef: return anywhere;
  default: break;
  }
  if (node.op != ImplementedBy && (node.state != egraph::Node::Listed || !is_view(node))) return 0;
  // A part may be free in a location that its whole is only copied to.
  const ClassId whole = graph_.find(children[0]);
  const Set kept = node.op != Concat && graph_.facts(whole).bits <= 64 ? made_[whole] & divisible_ : 0;
  return kept != 0 ? kept : anywhere;
}

} // namespace egc
