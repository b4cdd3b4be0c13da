#include "isel/cost_model.h"

#include "rules/statics.h"

namespace egc {

CostModel::CostModel(const Target& target, ValueGraph& graph)
    : target(target), library(target.library), graph_(graph), issue_weight_(target.setting("issue_weight")),
      throughput_weight_(target.setting("throughput_weight")), latency_weight_(target.setting("latency_weight")),
      bytes_weight_(target.setting("bytes_weight")),
      copy_cost_(target.setting("two_address") != 0 ? weigh({.latency = 0, .throughput = 0.25, .bytes = 3}, true) : 0),
      form_costs_(library.forms.size()) {
  for (Opcode op = primitive_count; op < library.operations.size(); ++op)
    if (library.operations[op].is_copy)
      for (const Operator& copy : instances_of(library, op)) add_copies(copy);
}

void CostModel::add_copies(const Operator& copy) {
  const Operation& operation = library.operations[copy.code];
  for (FormId id = operation.forms.first; id < operation.forms.first + operation.forms.count; ++id) {
    const Form& form = library.forms[id];
    if (const float cost = form_cost(id, copy.parameters); cost < infinite_cost && form.needs == 0)
      copies_[std::countr_zero(library[form.results][0].locations)].push_back(
          {id, copy.parameters, result_bits(library, copy), library[form.inputs][0], cost});
  }
}

/// A throughput under a quarter of a cycle is that of an instruction that is not always issued.
float CostModel::weigh(const Cost& cost, bool is_issued) const {
  return (is_issued ? std::min(4 * cost.throughput, 1.F) * issue_weight_ : 0) + cost.throughput * throughput_weight_ +
         cost.latency * latency_weight_ + cost.bytes * bytes_weight_;
}

float CostModel::listed_cost(FormId id, const Parameters& parameters) const {
  const Form& form = library.forms[id];
  return weigh(target.cost(form, parameters), library.operations[form.instruction].modifies == Operation::Nothing);
}

float CostModel::compute_form_cost(FormId id, const Parameters& parameters) const {
  const Form& form = library.forms[id];
  return !form.late && target.has(form, parameters) ? listed_cost(id, parameters) : infinite_cost;
}

std::optional<unsigned> CostModel::immediate_for(std::uint64_t immediates, ConstantId constant) {
  if (immediates == 0 || constant == no_constant) return std::nullopt;
  if (constant >= acceptance_.size()) acceptance_.resize(constant + 1);
  Acceptance& known = acceptance_[constant];
  for (std::uint64_t rest = immediates & ~known.tested; rest != 0; rest &= rest - 1)
    if (target.accepts(library.immediates[std::countr_zero(rest)], graph_.constants[constant]))
      known.accepted |= rest & -rest;
  known.tested |= immediates;

  std::optional<unsigned> best;
  const auto price = [&](unsigned i) { return library.immediates[i].bytes * 2 + library.immediates[i].uses_port; };
  for (std::uint64_t rest = immediates & known.accepted; rest != 0; rest &= rest - 1)
    if (const unsigned next = std::countr_zero(rest); !best || price(next) < price(*best)) best = next;
  return best;
}

unsigned CostModel::locations_for(const Facts& facts) const {
  unsigned locations = 0;
  for (unsigned i = 0; i < library.locations.size(); ++i)
    locations |= unsigned(can_hold(library.locations[i], facts)) << i;
  return locations;
}

bool CostModel::can_use(const Operator& instruction, std::span<const ClassId> operands) {
  const Operation& operation = library.operations[instruction.code];
  if (operation.modifies != Operation::Nothing) return true;
  const auto fits = [&](const OperandForm& place, ClassId operand) {
    const Facts& facts = graph_.facts(operand);
    for (unsigned rest = place.locations; rest != 0; rest &= rest - 1)
      if (can_hold(library.locations[std::countr_zero(rest)], facts)) return true;
    return facts.bits == 0 || immediate_for(place.immediates, facts.constant).has_value();
  };
  for (FormId id = operation.forms.first; id < operation.forms.first + operation.forms.count; ++id) {
    if (form_cost(id, instruction.parameters) == infinite_cost) continue;
    const auto places = library[library.forms[id].inputs];
    const bool swapped_fit = operation.commutative && fits(places[0], operands[1]) && fits(places[1], operands[0]);
    unsigned fitting = swapped_fit ? 2 : 0;
    while (fitting < places.size() && fits(places[fitting], operands[fitting])) ++fitting;
    if (fitting == places.size()) return true;
  }
  return false;
}

} // namespace egc
