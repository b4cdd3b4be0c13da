#include "isel/extract/choices.h"

#include <algorithm>

namespace egc {

using egraph::Node;

namespace {

// In plain instructions. A view emits nothing, but of two equal covers the one with fewer views needs fewer moves.
constexpr float view_cost = 0.002F;

/// A guess at how often a block runs.
float frequency(const MachineBlock& block) {
  return 1U << 3 * std::min(block.loop_depth, 4U);
}

} // namespace

/// One form of an instruction while its inputs are given places.
struct Choices::Placement {
  Way way;
  const Form& form;
  std::array<ClassId, egraph::max_arity> inputs;
  std::array<int, egraph::max_arity> places; // A location, or -1 for an immediate.
  std::span<const OperandForm> allowed;
};

void Choices::build(bool is_thorough) {
  slots.clear();
  options.clear();
  operands.clear();
  roots.clear();
  demands.clear();
  ways.clear();
  modified.clear();
  modifiers_.clear();
  is_thorough_ = is_thorough;
  if (is_thorough)
    whereabouts_.forget();
  else
    whereabouts_.find();
  group_producers();
  slot_of_.assign(graph_.class_limit() * max_locations, no_id);
  run_of_.assign(graph_.node_limit(), no_id);

  for (const Root& root : graph_.roots) roots.push_back(slot(root.value, root.location));
  for (SlotId id = 0; id < slots.size(); ++id) {
    slots[id].first_option = options.size();
    const Demand demand = demands[id];
    block_ = demand.value == no_id ? graph_.earliest_block(graph_.children(graph_.node(demand.instruction)))
                                   : graph_.facts(demand.value).block;
    if (block_ != no_block) add_options(demand);
    slots[id].end_option = options.size();
    if (demand.value != no_id && modifiers_.is_offered(demand.value))
      for (OptionId option = slots[id].first_option; option < options.size(); ++option)
        options[option].is_avoidable = true;
  }
  guess_sharing();
}

/// Lists, for each class, the nodes that need no further lowering.
void Choices::group_producers() {
  first_producer_.assign(graph_.class_limit(), no_id);
  next_producer_.resize(graph_.node_limit());
  has_other_results_.assign(graph_.node_limit(), false);
  for (NodeId id = graph_.node_limit(); id-- > 0;) {
    const Node& node = graph_.node(id);
    if (node.op == OtherResult && node.arity == 0)
      has_other_results_[std::bit_cast<ResultReference>(node.payload).instruction] = true;
    if (library_.operations[node.op].modifies == Operation::AnInput) {
      modifiers_.offer(id);
      continue;
    }
    const bool produces =
        node.op >= primitive_count
            ? library_.operations[node.op].kind == Operation::Instruction && !whereabouts_.is_detour(id)
            : node.op >= Argument || (node.state == Node::Listed && is_view(node));
    if (produces) next_producer_[id] = std::exchange(first_producer_[graph_.class_of(id)], id);
  }
}

/// Takes every class that could use a slot to do so. Improvement corrects the guesses that prove too hopeful.
void Choices::guess_sharing() {
  last_user_.assign(slots.size(), no_id);
  for (Slot& entry : slots) entry.sharing = 0;
  const auto count = [&](SlotId user, std::uint32_t identity) {
    for (const SlotId operand : successors(user))
      if (std::exchange(last_user_[operand], identity) != identity) ++slots[operand].sharing;
  };
  for (std::size_t i = 0; i < slot_of_.size(); ++i)
    if (slot_of_[i] != no_id) count(slot_of_[i], i / max_locations);
  for (SlotId id = 0; id < slots.size(); ++id)
    if (demands[id].instruction != no_id) count(id, slot_of_.size() + id);
  for (const SlotId root : roots) ++slots[root].sharing;
}

SlotId Choices::slot(ClassId value, LocationId location) {
  value = graph_.find(value);
  if (value * max_locations >= slot_of_.size()) slot_of_.resize((value + 1) * max_locations, no_id);
  SlotId& id = slot_of_[value * max_locations + location];
  if (id == no_id) {
    id = slots.size();
    slots.emplace_back();
    demands.push_back({.value = value, .location = location});
  }
  return id;
}

/// A constant is made afresh for each call, so no other user may count on it.
SlotId Choices::argument_slot(ClassId value, LocationId location) {
  if (graph_.value_of(value) == nullptr) return slot(value, location);
  slots.emplace_back();
  demands.push_back({.value = graph_.find(value), .location = location});
  return slots.size() - 1;
}

SlotId Choices::run_of(NodeId instruction) {
  if (run_of_[instruction] == no_id) {
    run_of_[instruction] = slots.size();
    slots.emplace_back();
    demands.push_back({.instruction = instruction});
  }
  return run_of_[instruction];
}

bool Choices::fits(ClassId value, LocationId location) const {
  const Facts& facts = graph_.facts(value);
  return facts.bits <= library_.locations[location].max_bits &&
         (facts.uniform || !library_.locations[location].uniform);
}

void Choices::add(Way way, float cost, std::span<const SlotId> operand_slots) {
  const auto first = std::uint32_t(operands.size());
  for (const SlotId operand : operand_slots) operands.push_back(operand);
  cost *= frequency(graph_.flow->blocks[block_]);
  options.push_back({cost, first, std::uint32_t(operands.size()), way.kind == Way::Copy && !operand_slots.empty()});
  ways.push_back(way);
}

void Choices::add_options(Demand demand) {
  if (demand.instruction != no_id) return add_forms(demand.instruction);
  const Facts facts = graph_.facts(demand.value);
  if (facts.bits != 0 && !fits(demand.value, demand.location)) return;
  if (facts.constant != no_constant) {
    add_constant_halves(demand);
  } else {
    for (NodeId id = first_producer_[demand.value]; id != no_id; id = next_producer_[id]) add_producer(id, demand);
  }
  if (facts.bits != 0) add_copies(demand);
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
    if (!is_only_for_flags(instruction, demand)) add_result(instruction, result, demand);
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

/// Whether an instruction's value would be wasted, to set flags that another sets with no value.
bool Choices::is_only_for_flags(NodeId instruction, Demand flags) const {
  if (is_thorough_ || graph_.facts(graph_.class_of(instruction)).is_needed ||
      costs_.target.register_files()[flags.location].kind != RegisterFile::Flags ||
      costs_.target.flow_model() != FlowModel::Free)
    return false;
  for (NodeId id = first_producer_[flags.value]; id != no_id; id = next_producer_[id])
    if (graph_.node(id).op >= primitive_count && graph_.facts(graph_.class_of(instruction)).bits != 0) return true;
  return false;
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
  if (!graph_.are_available(graph_.children(graph_.node(instruction)), block_)) return;
  const unsigned locations = library_[form.results][result].locations;
  if (locations != 0 && locations != 1U << demand.location) return;
  if (library_.operations[form.instruction].modifies == Operation::AResult)
    add_modified_results(instruction);
  else if (has_other_results_[instruction])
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

void Choices::add_copies(Demand demand) {
  const unsigned bits = graph_.facts(demand.value).bits;
  const Location& to = library_.locations[demand.location];
  const auto copies = costs_.copies_into(demand.location);
  const bool is_constant = graph_.facts(demand.value).constant != no_constant;
  for (std::uint32_t index = 0; index < copies.size(); ++index) {
    const CostModel::Copy& copy = copies[index];
    const bool at_once = bits <= copy.bits && units_in(to, bits) == units_in(to, copy.bits);
    if (at_once && is_constant && copy.source.immediates != 0)
      if (const auto immediate =
              costs_.immediate_for(copy.source.immediates, copied_constant(copy, graph_, demand.value)))
        add({.kind = Way::Copy, .index = index}, copy.cost + costs_.immediate_cost(*immediate), {});

    for (unsigned rest = copy.source.locations & ~(1U << demand.location); rest != 0; rest &= rest - 1) {
      const LocationId source = std::countr_zero(rest);
      const Location& from = library_.locations[source];
      const bool possible = at_once ? units_in(from, bits) == units_in(from, copy.bits)
                                    : !is_constant && !to.opaque && !from.opaque && copy.bits == to.unit_bits &&
                                          copy.bits == from.unit_bits;
      // A constant would only come back to where it started.
      const bool is_detour = is_constant && from.opaque && longest_kept_immediate_ != 0;
      if (possible && !is_detour && fits(demand.value, source) &&
          whereabouts_.can_reach(demand.value, source, demand.location))
        add({.kind = Way::Copy, .index = index}, copy.cost * (at_once ? 1 : units_in(to, bits)),
            {slot(demand.value, source)});
    }
  }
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
  const Node node = graph_.node(instruction); // A modifier's new constant may move the nodes.
  const Operation& operation = library_.operations[node.op];
  for (FormId id = operation.forms.first; id < operation.forms.first + operation.forms.count; ++id) {
    const float cost = costs_.form_cost(id, operator_of(node).parameters);
    if (cost == infinite_cost) continue;
    Placement placement{{.kind = Way::Instruction, .index = id, .node = instruction}, library_.forms[id]};
    for (unsigned i = 0; i < node.arity; ++i) placement.inputs[i] = graph_.find(graph_.children(node)[i]);
    add_variants(placement, cost);

    const auto places = library_[placement.form.inputs];
    if (operation.commutative && places[0] != places[1]) {
      std::swap(placement.inputs[0], placement.inputs[1]);
      placement.way.swapped = true;
      add_variants(placement, cost);
    }
  }
}

/// Places a form's inputs with each set of modifiers that it can absorb, and then as they are, which so loses a tie.
void Choices::add_variants(Placement& placement, float cost) {
  const Form& form = placement.form;
  const std::size_t first = modified.size();
  modifiers_.find(placement.way.index, {placement.inputs.data(), form.inputs.count}, on_result_, modified);
  for (std::size_t i = first; i < modified.size(); ++i) {
    const auto& inputs = modified[i].inputs;
    const auto states = std::ranges::count_if(inputs, [&](ClassId input) { return graph_.facts(input).bits == 0; });
    if (!graph_.are_available(inputs, block_) || states > 1 || (states == 1 && graph_.reads_past_state(inputs)))
      continue;
    Placement variant{.way = placement.way, .form = form, .allowed = modified[i].variant.inputs};
    variant.way.modified = i;
    std::ranges::copy(modified[i].inputs, variant.inputs.begin());
    place_operands(variant, 0, cost + modified[i].cost, 0);
  }
  placement.allowed = library_[form.inputs];
  if (form.needs == 0 && on_result_.empty()) place_operands(placement, 0, cost, 0);
}

/// Adds an option for each way to place the inputs from `input` on, given the cost and ports of those before.
void Choices::place_operands(Placement& placement, unsigned input, float cost, unsigned ports) {
  if (input == placement.allowed.size()) {
    llvm::SmallVector<SlotId, egraph::max_arity> operand_slots;
    placement.way.immediates = 0;
    for (unsigned i = 0; i < input; ++i) {
      if (placement.places[i] < 0)
        placement.way.immediates |= 1U << i;
      else
        operand_slots.push_back(slot(placement.inputs[i], placement.places[i]));
    }
    return add(placement.way, cost, operand_slots);
  }

  const ClassId value = placement.inputs[input];
  const auto place = [&](int where, bool uses_port, float extra) {
    for (unsigned i = 0; uses_port && i < input; ++i)
      uses_port = placement.inputs[i] != value || placement.places[i] != where;
    placement.places[input] = where;
    if (ports + uses_port <= placement.form.ports)
      place_operands(placement, input + 1, cost + extra, ports + uses_port);
  };
  const Facts& facts = graph_.facts(value);
  if (facts.bits == 0) return place(0, false, 0);
  const OperandForm& allowed = placement.allowed[input];
  if (const auto immediate = costs_.immediate_for(allowed.immediates, facts.constant)) {
    const Immediate& kind = library_.immediates[*immediate];
    // Its bytes are paid for once, however often it runs.
    place(-1, kind.uses_port, costs_.immediate_cost(*immediate) / frequency(graph_.flow->blocks[block_]));
    // Where registers are few, only a constant from memory can be worth one.
    if (!kind.uses_port && kind.bytes <= longest_kept_immediate_) return;
  }
  for (unsigned rest = allowed.locations; rest != 0; rest &= rest - 1)
    if (const LocationId location = std::countr_zero(rest);
        fits(value, location) && whereabouts_.can_reach(value, location))
      place(location, library_.locations[location].uses_port, constant_surcharge(facts, location));
}

/// A constant is priced as if made once for the whole function, but where registers are few each block makes its own.
float Choices::constant_surcharge(const Facts& facts, LocationId location) const {
  const bool is_repeated = facts.constant != no_constant && facts.bits <= 64 && graph_.flow->blocks.size() > 1 &&
                           costs_.target.register_files()[location].has_homes;
  return is_repeated ? costs_.copy_cost() / 2 : 0;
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
