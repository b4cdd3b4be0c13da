#include "isel/extract/choices.h"

#include <algorithm>

namespace egc {

using egraph::Node;

namespace {

// In plain instructions. A view emits nothing, but of two equal covers the one with fewer views needs fewer moves.
constexpr float view_cost = 0.002F;

// For an instruction with several results in use, before it has a slot.
constexpr SlotId no_slot_yet = no_id - 1;

/// Whether one run of a copy serves for a value of some size.
bool copies_at_once(const CostModel::Copy& copy, const Location& location, unsigned bits) {
  return bits <= copy.bits &&
         (copy.bits <= location.unit_bits || units_in(location, bits) == units_in(location, copy.bits));
}

} // namespace

void Choices::build(bool is_thorough) {
  // Growing step by step would touch twice the pages.
  const auto restart = [&](auto& list, std::size_t per_class) {
    list.clear();
    list.reserve(std::bit_ceil(per_class * graph_.class_limit()));
  };
  restart(slots, 1);
  restart(demands, 1);
  restart(options, 2);
  restart(ways, 2);
  restart(operands, 3);
  roots.clear();
  modified.clear();
  modifiers_.clear();
  scattered.clear();
  listed_.assign(graph_.class_limit(), 0);
  slot_of_.resize(std::max(slot_of_.size(), listed_.size()));
  whereabouts_.find(is_thorough);
  group_producers();

  // Root by root, so that slots lie in the order of the blocks and later passes find them in the cache.
  for (const Root& root : graph_.roots) {
    SlotId next = slots.size();
    roots.push_back(slot(root.value, root.location));
    for (; next < slots.size(); ++next) fill(next);
  }
}

void Choices::fill(SlotId id) {
  slots[id].first_option = options.size();
  const Demand demand = demands[id];
  block_ = demand.value == no_id ? graph_.earliest_block(graph_.children(graph_.node(demand.instruction)))
                                 : graph_.facts(demand.value).block;
  if (block_ != no_block) {
    runs_ = estimated_runs(graph_.flow->blocks[block_]);
    add_options(demand);
  }
  slots[id].end_option = options.size();
  if (demand.value != no_id && modifiers_.is_offered(demand.value))
    for (const OptionId option : options_of(id)) options[option].is_avoidable = true;
}

void Choices::group_producers() {
  first_producer_.assign(graph_.class_limit(), no_id);
  next_producer_.resize(std::max(next_producer_.size(), graph_.node_limit()));
  run_of_.assign(graph_.node_limit(), no_id);
  for (const NodeId id : whereabouts_.producers()) {
    const Node& node = graph_.node(id);
    if (node.op == OtherResult && node.arity == 0)
      run_of_[std::bit_cast<ResultReference>(node.payload).instruction] = no_slot_yet;
    if (library_.operations[node.op].modifies == Operation::AnInput)
      modifiers_.offer(id);
    else
      next_producer_[id] = std::exchange(first_producer_[graph_.class_of(id)], id);
  }
}

SlotId Choices::add_slot(Demand demand) {
  slots.emplace_back();
  demands.push_back(demand);
  return slots.size() - 1;
}

SlotId Choices::slot(ClassId value, LocationId location) {
  value = graph_.find(value);
  if (value >= listed_.size()) {
    listed_.resize(value + 1);
    slot_of_.resize(std::max(slot_of_.size(), listed_.size()));
  }
  if (const SlotId known = find_slot(value, location); known != no_id) return known;
  if (std::has_single_bit(listed_[value])) scattered.push_back(value);
  listed_[value] |= 1 << location;
  return slot_of_[value][location] = add_slot({.value = value, .location = location});
}

/// A constant is made afresh for each call, so no other user may count on it.
SlotId Choices::argument_slot(ClassId value, LocationId location) {
  if (graph_.value_of(value) == nullptr) return slot(value, location);
  return add_slot({.value = graph_.find(value), .location = location});
}

SlotId Choices::run_of(NodeId instruction) {
  if (run_of_[instruction] == no_slot_yet) run_of_[instruction] = add_slot({.instruction = instruction});
  return run_of_[instruction];
}

bool Choices::fits(ClassId value, LocationId location) const {
  return can_hold(library_.locations[location], graph_.facts(value));
}

void Choices::add(Way way, float cost, std::span<const SlotId> operand_slots) {
  const auto first = std::uint32_t(operands.size());
  for (const SlotId operand : operand_slots) operands.push_back(operand);
  options.push_back(
      {cost * runs_, first, std::uint32_t(operands.size()), way.kind == Way::Copy && !operand_slots.empty()});
  ways.push_back(way);
}

void Choices::add_options(Demand demand) {
  if (demand.instruction != no_id) return add_forms(demand.instruction);
  const bool is_state = graph_.facts(demand.value).bits == 0;
  if (!is_state && !fits(demand.value, demand.location)) return;
  if (graph_.value_of(demand.value) != nullptr) {
    add_constant_halves(demand);
  } else {
    for (NodeId id = first_producer_[demand.value]; id != no_id; id = next_producer_[id]) add_producer(id, demand);
  }
  if (!is_state) add_copies(demand);
}

void Choices::add_producer(NodeId id, Demand demand) {
  const Node& node = graph_.node(id);
  if (node.op >= primitive_count) return add_result(id, 0, demand);
  const auto children = graph_.children(node);
  if (!graph_.are_available(children, block_)) return;
  switch (node.op) {
  case OtherResult: {
    if (!children.empty()) return add_fetched(children[0], demand);
    const auto [instruction, result] = std::bit_cast<ResultReference>(node.payload);
    if (!whereabouts_.is_only_for_flags(instruction, demand.value, demand.location))
      add_result(instruction, result, demand);
    return;
  }
  case Argument:
  case Phi:
    if (graph_.inputs[node.payload].location != demand.location) return;
    [[fallthrough]];
  case EntryState: return add({.kind = Way::Leaf, .node = id}, 0, {});
  case Undef:
    if (costs_.target.register_files()[library_.locations[demand.location].file].kind == RegisterFile::Ordinary)
      add({.kind = Way::Leaf, .node = id}, 0, {});
    return;
  case Order:
    if (children.size() == 1) return add({Way::Order}, 0, {slot(children[0], 0)});
    for (LocationId location = 0; location < library_.locations.size(); ++location)
      if (fits(children[1], location) &&
          costs_.target.register_files()[library_.locations[location].file].kind == RegisterFile::Ordinary)
        add({Way::Order}, 0, {slot(children[0], 0), slot(children[1], location)});
    return;
  case Call: {
    llvm::SmallVector<SlotId, 8> inputs{slot(children[0], 0)};
    for (const CallPlaces::Operand& input : graph_.calls[node.payload].inputs)
      inputs.push_back(argument_slot(input.value, input.location));
    return add({.kind = Way::Call, .node = id}, 0, inputs);
  }
  case CallResult: {
    const Node& call = graph_.node(first_producer_[graph_.find(children[0])]);
    if (graph_.calls[call.payload].results[node.payload].location == demand.location)
      add({.kind = Way::CallResult, .index = std::uint32_t(node.payload)}, 0, {slot(children[0], 0)});
    return;
  }
  default: return add_view(id, demand);
  }
}

/// The instructions that can make one state all fetch into the same location.
void Choices::add_fetched(ClassId state, Demand demand) {
  const NodeId instruction = first_producer_[graph_.find(state)];
  if (instruction == no_id) return;
  const Form& form = library_[library_.operations[graph_.node(instruction).op].forms][0];
  if (library_[form.results][1].locations == 1U << demand.location)
    add({.kind = Way::Result, .index = 1, .node = instruction}, 0, {slot(state, 0)});
}

void Choices::add_result(NodeId instruction, unsigned result, Demand demand) {
  const Form& form = library_[library_.operations[graph_.node(instruction).op].forms][0];
  const unsigned locations = library_[form.results][result].locations;
  if (locations != 0 && locations != 1U << demand.location) return;
  if (!graph_.are_available(graph_.children(graph_.node(instruction)), block_)) return;
  if (library_.operations[form.instruction].modifies == Operation::AResult)
    add_modified_results(instruction);
  else if (run_of_[instruction] != no_id)
    add({.kind = Way::Result, .index = result, .node = instruction}, 0, {run_of(instruction)});
  else
    add_forms(instruction);
}

void Choices::add_view(NodeId id, Demand demand) {
  const Node& node = graph_.node(id);
  const Operator op = operator_of(node);
  const auto children = graph_.children(node);
  const LocationId where = demand.location;
  const Location& location = library_.locations[where];
  if (!std::ranges::all_of(children, [&](ClassId child) { return fits(child, where); })) return;
  float cost = view_cost * costs_.unit_cost();
  // A frozen address is computed once, and not by each user's address mode.
  if (node.op == Freeze && location.opaque && costs_.target.flow_model() == FlowModel::Free) return;
  if (node.op == Freeze || node.op == ImplementedBy)
    return add({.kind = Way::Open, .node = id}, cost, {slot(children[0], where)});
  if (location.opaque) return;

  if (node.op == AnyExt) {
    if (units_in(location, op[1]) == units_in(location, op[2]))
      add({.kind = Way::Open, .node = id}, cost, {slot(children[0], where)});
  } else if (node.op == Concat) {
    if (op[0] % location.unit_bits == 0)
      add({.kind = Way::Join, .node = id}, cost, {slot(children[0], where), slot(children[1], where)});
  } else if (op[3] % location.unit_bits == 0) {
    const unsigned first = op[3] / location.unit_bits, count = units_in(location, op[2]);
    // The allocator must copy a part that starts at a register where such a value may not.
    if (first % std::min<unsigned>(std::bit_ceil(count), location.max_alignment) != 0)
      cost += count * costs_.unit_cost();
    add({.kind = Way::Part, .index = first, .node = id}, cost, {slot(children[0], where)});
  }
}

ConstantId copied_constant(const CostModel::Copy& copy, ValueGraph& graph, ClassId value) {
  const Facts& facts = graph.facts(value);
  if (facts.bits == copy.bits) return facts.constant;
  return graph.constants.intern(graph.constants[facts.constant].sext(copy.bits));
}

/// Offers the cheapest copy from each source.
void Choices::add_copies(Demand demand) {
  const Facts& facts = graph_.facts(demand.value);
  const PricedCopy direct = facts.constant == no_constant ? PricedCopy() : copy_from_immediate(demand);
  if (direct.index != no_id) add({.kind = Way::Copy, .index = direct.index}, direct.cost, {});
  for (unsigned rest = whereabouts_.sources(demand.value, facts, demand.location); rest != 0; rest &= rest - 1) {
    const LocationId source = std::countr_zero(rest);
    if (!fits(demand.value, source)) continue;
    if (const PricedCopy copy = copy_from(source, demand); copy.cost < direct.cost)
      add({.kind = Way::Copy, .index = copy.index}, copy.cost, {slot(demand.value, source)});
  }
}

Choices::PricedCopy Choices::copy_from_immediate(Demand demand) {
  const Facts& facts = graph_.facts(demand.value);
  const auto [entry, is_new] = copies_of_constants_.try_emplace(facts.constant * max_locations + demand.location);
  PricedCopy& best = entry->second;
  if (!is_new) return best;
  const auto copies = costs_.copies_into(demand.location);
  for (std::uint32_t index = 0; index < copies.size(); ++index) {
    const CostModel::Copy& copy = copies[index];
    if (copy.source.immediates == 0 || copy.cost >= best.cost ||
        !copies_at_once(copy, library_.locations[demand.location], facts.bits))
      continue;
    const auto immediate = costs_.immediate_for(copy.source.immediates, copied_constant(copy, graph_, demand.value));
    if (const float cost = immediate ? copy.cost + costs_.immediate_cost(*immediate) : infinite_cost; cost < best.cost)
      best = {index, cost};
  }
  return best;
}

Choices::PricedCopy Choices::copy_from(LocationId source, Demand demand) const {
  const Facts& facts = graph_.facts(demand.value);
  const Location &from = library_.locations[source], &to = library_.locations[demand.location];
  const auto copies = costs_.copies_into(demand.location);
  PricedCopy best;
  for (std::uint32_t index = 0; index < copies.size(); ++index) {
    const CostModel::Copy& copy = copies[index];
    if ((copy.source.locations >> source & 1) == 0) continue;
    const bool at_once = copies_at_once(copy, to, facts.bits);
    const bool is_possible = at_once ? copies_at_once(copy, from, facts.bits)
                                     : facts.constant == no_constant && !to.opaque && !from.opaque &&
                                           copy.bits == to.unit_bits && copy.bits == from.unit_bits;
    if (!is_possible) continue;
    if (const float cost = copy.cost * (at_once ? 1 : units_in(to, facts.bits)); cost < best.cost) best = {index, cost};
  }
  return best;
}

void Choices::add_constant_halves(Demand demand) {
  const llvm::APInt& value = *graph_.value_of(demand.value);
  const Location& location = library_.locations[demand.location];
  const unsigned units = units_in(location, value.getBitWidth());
  if (units == 1 || location.opaque) return;
  const unsigned low_bits = std::bit_ceil(units) / 2 * location.unit_bits;
  const ClassId low = graph_.constant(value.trunc(low_bits));
  const ClassId high = graph_.constant(value.extractBits(value.getBitWidth() - low_bits, low_bits));
  // Equal halves share a slot, but not a register.
  add({Way::Join}, (low == high ? 1 : view_cost) * costs_.unit_cost(),
      {slot(low, demand.location), slot(high, demand.location)});
}

/// Offers the instructions that make a modifier's operand, with the modifier absorbed. Each runs apart from any other
/// use of it, so it must leave no bits open.
void Choices::add_modified_results(NodeId modifier) {
  const ClassId operand = graph_.find(graph_.children(graph_.node(modifier))[0]);
  if (graph_.facts(operand).constant != no_constant) return;
  on_result_.push_back(modifier);
  for (NodeId id = first_producer_[operand]; id != no_id; id = next_producer_[id]) {
    const Operation& operation = library_.operations[graph_.node(id).op];
    if (operation.kind != Operation::Instruction || library_[operation.results][0].unspecified ||
        !modifiers_.can_follow(modifier, id))
      continue;
    if (operation.modifies == Operation::Nothing)
      add_forms(id);
    else if (on_result_.size() < max_modifier_kinds)
      add_modified_results(id);
  }
  on_result_.pop_back();
}

void Choices::add_forms(NodeId instruction) {
  for (const Placement& placement : placements_.find(instruction, on_result_, block_)) {
    const bool is_plain = placement.modified == no_id;
    const auto inputs = is_plain ? graph_.children(graph_.node(instruction)) : modified[placement.modified].inputs;
    Way way{Way::Instruction, placement.swapped, 0, placement.form, instruction, placement.modified};
    llvm::SmallVector<SlotId, egraph::max_arity> operand_slots;
    for (unsigned i = 0; i < inputs.size(); ++i) {
      const unsigned input = is_plain && placement.swapped && i < 2 ? 1 - i : i;
      if (const auto location = placement.location_of(input))
        operand_slots.push_back(slot(inputs[input], *location));
      else
        way.immediates |= 1U << i;
    }
    add(way, placement.cost, operand_slots);
  }
}

bool Choices::must_run_once(OptionId option) const {
  const Way& way = ways[option];
  if (way.kind != Way::Instruction && way.kind != Way::Result) return way.kind == Way::Open;
  const Node& node = graph_.node(way.node);
  return library_[library_.operations[node.op].results][way.kind == Way::Result ? way.index : 0].unspecified ||
         (graph_.has_volatile &&
          std::ranges::any_of(graph_.children(node), [&](ClassId child) { return graph_.facts(child).is_volatile; }));
}

} // namespace egc
