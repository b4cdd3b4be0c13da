#pragma once

#include "isel/extract/choice_graph.h"
#include "isel/extract/placements.h"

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
        placements_(graph, costs, whereabouts_, modifiers_, modified) {}

  /// Unless `is_thorough`, it leaves out the slots that would be empty, or only a detour.
  void build(bool is_thorough);
  /// Whether two runs of an option could give different values, or be told apart.
  bool must_run_once(OptionId option) const;
  bool is_copy_of_register(OptionId option) const {
    return ways[option].kind == Way::Copy && !operands_of(option).empty();
  }
  /// Where a canonical class has slots.
  LocationSet locations_of(ClassId value) const { return listed_[value]; }
  SlotId find_slot(ClassId value, LocationId location) const {
    return (listed_[value] >> location & 1) != 0 ? slot_of_[value][location] : no_id;
  }

  std::vector<Demand> demands; // By slot.
  std::vector<Way> ways;       // By option.
  std::vector<ModifiedInstruction> modified;
  std::vector<ClassId> scattered; // Those with slots in several locations.

private:
  /// A copy into some location, and its whole cost.
  struct PricedCopy {
    std::uint32_t index = no_id;
    float cost = infinite_cost;
  };

  void group_producers();
  void fill(SlotId id);
  SlotId add_slot(Demand demand);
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
  void add_fetched(ClassId state, Demand demand);
  void add_result(NodeId instruction, unsigned result, Demand demand);
  void add_view(NodeId id, Demand demand);
  void add_copies(Demand demand);
  PricedCopy copy_from_immediate(Demand demand);
  PricedCopy copy_from(LocationId source, Demand demand) const;
  void add_constant_halves(Demand demand);
  void add_modified_results(NodeId modifier);
  void add_forms(NodeId instruction);

  ValueGraph& graph_;
  CostModel& costs_;
  const Library& library_;
  BlockId block_ = 0; // Where the slot being filled is available.
  float runs_ = 1;    // How often that block does.
  ModifierSearch modifiers_;
  Whereabouts whereabouts_;
  PlacementSearch placements_;
  llvm::SmallVector<NodeId, 4> on_result_; // The modifiers that `add_forms` must absorb, outermost first.
  std::vector<NodeId> first_producer_, next_producer_;
  std::vector<LocationSet> listed_;                               // By class.
  std::vector<std::array<SlotId, max_locations>> slot_of_;        // By class. Only the listed locations are valid.
  std::vector<SlotId> run_of_;                                    // By node.
  llvm::DenseMap<std::uint32_t, PricedCopy> copies_of_constants_; // By constant and location.
};

} // namespace egc
