#pragma once

#include "isel/cost_model.h"
#include "isel/extract/choice_graph.h"
#include "isel/extract/modifiers.h"
#include "isel/extract/whereabouts.h"

namespace egc {

/// What a slot stands for: a class in a location, or one run of an instruction that has several results in use.
struct Demand {
  ClassId value = no_id;
  NodeId instruction = no_id;
  LocationId location = 0; // 0 for a memory state.
};

/// What an option does.
struct Way {
  enum Kind : std::uint8_t {
    Instruction, // `node` in form `index`. Its operand slots are the inputs that are not immediates.
    Result,      // Result `index` of its operand, a run of an instruction or the state that one makes.
    Copy,        // Copy `index` into the location, from its operand or, with none, from an immediate.
    Part,        // Its operand's units from `index` on.
    Join,        // Its operands' units, one after the other.
    Open,        // Its operand's register as it is, which settles the bits that the class leaves open.
    Leaf,        // `node`, which is an Argument, a Phi, an EntryState or Undef.
    Order,       // The next state after its operands.
    Call,        // `node`. Its operand slots are the state, then the inputs.
    CallResult,  // Result `index` of the call that makes its operand.
  };
  Kind kind;
  bool swapped = false;         // The first two inputs of an instruction.
  std::uint16_t immediates = 0; // The set of an instruction's inputs that are immediates.
  std::uint32_t index = 0;
  NodeId node = no_id;
  std::uint32_t modified = no_id; // For an instruction with modifiers, its entry in Choices::modified.
};

inline unsigned units_in(const Location& location, unsigned bits) {
  return (bits + location.unit_bits - 1) / location.unit_bits;
}

/// The immediate from which a copy makes a constant class, which may be narrower.
ConstantId copied_constant(const CostModel::Copy& copy, ValueGraph& graph, ClassId value);

/// Every way to compute an e-graph's roots, which are its own, in the same order.
class Choices : public ChoiceGraph {
public:
  Choices(ValueGraph& graph, CostModel& costs)
      : graph_(graph), costs_(costs), library_(graph.library), modifiers_(graph, costs), whereabouts_(graph, costs),
        longest_kept_immediate_(costs.target.flow_model() == FlowModel::Free ? 4 : 0) {}

  /// Unless `is_thorough`, it leaves out the slots that would be empty, or only a detour.
  void build(bool is_thorough);
  /// Whether two runs of an option could give different values, or be told apart.
  bool must_run_once(OptionId option) const;
  SlotId find_slot(ClassId value, LocationId location) const { return slot_of_[value * max_locations + location]; }

  std::vector<Demand> demands; // By slot.
  std::vector<Way> ways;       // By option.
  std::vector<ModifiedInstruction> modified;

private:
  struct Placement;

  void group_producers();
  void guess_sharing();
  SlotId slot(ClassId value, LocationId location);
  SlotId argument_slot(ClassId value, LocationId location);
  SlotId run_of(NodeId instruction);
  bool fits(ClassId value, LocationId location) const;
  void add(Way way, float cost, std::span<const SlotId> operand_slots);
  void add(Way way, float cost, std::initializer_list<SlotId> operand_slots) {
    add(way, cost, std::span(operand_slots));
  }

  void add_options(Demand demand);
  void add_producer(NodeId id, Demand demand);
  bool is_only_for_flags(NodeId instruction, Demand flags) const;
  void add_fetched(ClassId state, Demand demand);
  void add_result(NodeId instruction, unsigned result, Demand demand);
  void add_view(NodeId id, Demand demand);
  void add_copies(Demand demand);
  void add_constant_halves(Demand demand);
  void add_modified_results(NodeId modifier);
  void add_forms(NodeId instruction);
  void add_variants(Placement& placement, float cost);
  float constant_surcharge(const Facts& facts, LocationId location) const;
  void place_operands(Placement& placement, unsigned input, float cost, unsigned ports);

  ValueGraph& graph_;
  CostModel& costs_;
  const Library& library_;
  BlockId block_ = 0; // Where the slot being filled is available.
  bool is_thorough_ = false;
  ModifierSearch modifiers_;
  Whereabouts whereabouts_;
  unsigned longest_kept_immediate_;
  llvm::SmallVector<NodeId, 4> on_result_; // The modifiers that `add_forms` must absorb, outermost first.
  std::vector<NodeId> first_producer_, next_producer_;
  std::vector<SlotId> slot_of_, run_of_;
  std::vector<bool> has_other_results_;
  std::vector<std::uint32_t> last_user_;
};

} // namespace egc
