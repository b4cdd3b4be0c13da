#include "isel/extract/claims.h"

#include <llvm/ADT/STLExtras.h>

namespace egc {

namespace {

/// The memory state from which an option makes the next, or `no_id`.
ClassId consumed_state(const Choices& choices, const ValueGraph& graph, OptionId option) {
  const Way& way = choices.ways[option];
  const auto is_state = [](const OperandForm& result) { return result.locations == 0; };
  if (way.kind == Way::Instruction ? llvm::none_of(graph.library[graph.library.forms[way.index].results], is_state)
                                   : way.kind != Way::Order && way.kind != Way::Call)
    return no_id;
  for (const SlotId operand : choices.operands_of(option))
    if (const ClassId value = choices.demands[operand].value; value != no_id && graph.facts(value).bits == 0)
      return value;
  return no_id;
}

/// Runs that agree have the same claimant: those that leave nothing open, and those that follow one edge.
std::uint32_t maker_of(const Choices& choices, const ValueGraph& graph, SlotId slot, OptionId option) {
  if (!choices.must_run_once(option)) return no_id;
  const NodeId node = choices.ways[option].node;
  return graph.node(node).op == ImplementedBy ? choices.slots.size() + node : slot;
}

} // namespace

std::vector<OptionClaim> find_claims(const Choices& choices, const ValueGraph& graph) {
  std::vector<OptionClaim> claims(choices.options.size());
  for (SlotId slot = 0; slot < choices.slots.size(); ++slot) {
    const ClassId value = choices.demands[slot].value;
    const bool is_computed = value != no_id && graph.facts(value).bits != 0 && graph.value_of(value) == nullptr;
    for (const OptionId option : choices.options_of(slot)) {
      if (const ClassId state = consumed_state(choices, graph, option); state != no_id)
        claims[option] = {state, slot};
      else if (is_computed && choices.ways[option].kind != Way::Copy)
        claims[option] = {value, maker_of(choices, graph, slot, option)};
    }
  }
  return claims;
}

} // namespace egc
