#pragma once

#include "core/egraph/egraph.h"
#include "core/known_bits.h"
#include "isel/constant_pool.h"
#include "isel/flow.h"
#include "rules/library.h"

#include <bit>

namespace egc {

using egraph::ClassId;
using egraph::no_id;
using egraph::NodeId;

/// What holds for every node of a class.
struct Facts {
  KnownBits known;
  ConstantId constant = no_constant;
  std::uint32_t origin = 0; // The IR instruction being inserted when the class was made.
  std::uint32_t epoch = 0;  // How many memory states must pass before it exists.
  BlockId block = 0;        // The earliest where it is known to be available. All its listed nodes are available there.
  BlockId written_in = 0;   // The block being inserted when the class was made.
  std::uint16_t bits = 0;
  bool uniform = false;
  bool is_needed = false; // An instruction or an output may read it from a register.
  bool has_edges = false; // It has ImplementedBy nodes, so extraction settles its open bits.
  // Of a memory state:
  bool unwritten = false, is_volatile = false, is_streaming = false, is_constant_memory = false;
};

/// A value in a register at the function's entry, or a parameter of a later block.
struct Input {
  ClassId value;
  LocationId location;
  std::uint16_t reg = 0;
  BlockId block = 0;
  std::uint32_t symbol = no_symbol; // If it has one, it needs no register.
};

/// What the cover must have at the end of a block.
struct Root {
  enum Kind : std::uint8_t {
    State,
    Result, // In the register `index`.
    Condition,
    OppositeCondition, // The block's edges change places.
    Argument,          // For the input `index`.
  };
  Kind kind;
  ClassId value = no_id;
  LocationId location = 0;
  BlockId block = 0;
  std::uint32_t index = 0;
};

inline std::uint64_t payload_of(const Operator& op) {
  return std::bit_cast<std::uint64_t>(op.parameters);
}
inline egraph::Key key_of(const Operator& op, std::span<const ClassId> operands) {
  return {op.code, payload_of(op), operands};
}
inline Operator operator_of(const egraph::Node& node) {
  return {node.op, std::bit_cast<Parameters>(node.payload)};
}

/// Whether a node only renames bits of its operands, and so may need no instruction.
inline bool is_view(const egraph::Node& node) {
  if (node.op == Slice || node.op == AnyExt) return operator_of(node)[0] == 1;
  return node.op == Concat || node.op == Freeze || node.op == Undef;
}

/// The payload of an OtherResult node. One that has a state as its operand instead is the second result of whichever
/// instruction makes that state.
struct ResultReference {
  NodeId instruction;
  std::uint32_t result;
};

/// One function's e-graph, with its analyses. A node's payload is its operator's parameters, except that a Constant's
/// is a ConstantId, an Argument's or a Phi's indexes `inputs`, an OtherResult's is a ResultReference, and a state's or
/// an edge's only keeps it distinct. Instructions are hidden nodes, since no pattern names them.
class ValueGraph final : public egraph::EGraph, private egraph::Analysis {
public:
  explicit ValueGraph(const Library& library);
  void clear();
  void release();

  const Facts& facts(ClassId id) const { return facts_[find(id)]; }
  Facts& facts(ClassId id) { return facts_[find(id)]; }
  /// Null unless the class is a constant.
  const llvm::APInt* value_of(ClassId id) const {
    const ConstantId constant = facts(id).constant;
    return constant == no_constant ? nullptr : &constants[constant];
  }
  /// True if an operand exists only after memory has left the state that is read, as when a load is folded too late.
  bool reads_past_state(std::span<const ClassId> operands) const;
  std::uint32_t latest_epoch(std::span<const ClassId> values) const;
  bool all_uniform(std::span<const ClassId> values) const;
  /// The earliest block where all of some values are available, or `no_block`.
  BlockId earliest_block(std::span<const ClassId> values) const;
  bool are_available(std::span<const ClassId> values, BlockId where) const;
  /// Records that a class can be computed from some values. True if that makes it available earlier.
  bool make_available_with(ClassId id, std::span<const ClassId> values);
  /// Hides the nodes that were left behind when their classes became available earlier.
  void hide_late_nodes();

  ClassId constant(const llvm::APInt& value) { return interned_constant(constants.intern(value)); }
  ClassId interned_constant(ConstantId id);
  /// The class of a hidden node, which starts with the given facts if the node is new.
  ClassId add_hidden(const egraph::Key& key, const Facts& initial);

  const Library& library;
  ConstantPool constants;
  const Flow* flow = nullptr;
  std::vector<Input> inputs;
  std::vector<Root> roots;
  std::vector<CallPlaces> calls; // A Call's payload indexes them, and a CallResult's the results of its operand.
  bool has_volatile = false;
  FloatMode float_mode;
  std::vector<ClassId> joined; // Each class that a merge has enlarged, until the saturator takes it.
  static constexpr std::uint32_t no_origin = ~0U;
  std::uint32_t origin = no_origin; // The IR instruction being worked on.
  BlockId block = 0;                // Its block.

private:
  bool absorb(ClassId id, NodeId node) override;
  bool join(ClassId into, ClassId from) override;

  std::vector<Facts> facts_;
  std::vector<ClassId> constant_classes_, with_late_nodes_;
};

llvm::APInt to_apint(Bits128 value, unsigned bits);
Bits128 low_128(const llvm::APInt& value);

} // namespace egc
