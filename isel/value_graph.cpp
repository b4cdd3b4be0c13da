#include "isel/value_graph.h"

#include "isel/bit_facts.h"
#include "rules/statics.h"

#include <llvm/ADT/ArrayRef.h>

namespace egc {

llvm::APInt to_apint(Bits128 value, unsigned bits) {
  if (bits <= 64) return {bits, std::uint64_t(value)};
  const std::uint64_t words[] = {std::uint64_t(value), std::uint64_t(value >> 64)};
  return {bits, llvm::ArrayRef(words)};
}

Bits128 low_128(const llvm::APInt& value) {
  return value.getRawData()[0] | (value.getNumWords() > 1 ? Bits128(value.getRawData()[1]) << 64 : 0);
}

ValueGraph::ValueGraph(const Library& library) : EGraph(this), library(library) {
  for (Opcode op = 0; op < library.operations.size(); ++op)
    if (library.operations[op].commutative) set_commutative(op);
}

void ValueGraph::clear() {
  for (const Facts& facts : facts_)
    if (facts.constant != no_constant) constant_classes_[facts.constant] = no_id;
  EGraph::clear();
  facts_.clear();
  inputs.clear();
  roots.clear();
  calls.clear();
  with_late_nodes_.clear();
  block = 0;
  joined.clear();
  origin = no_origin;
  has_volatile = false;
}

void ValueGraph::release() {
  clear();
  EGraph::release();
  facts_.shrink_to_fit();
}

bool ValueGraph::all_uniform(std::span<const ClassId> values) const {
  return std::ranges::all_of(values, [&](ClassId value) { return facts(value).uniform; });
}

BlockId ValueGraph::earliest_block(std::span<const ClassId> values) const {
  if (flow->blocks.size() == 1) return 0;
  BlockId latest = 0;
  for (const ClassId value : values) latest = std::max(latest, facts(value).block);
  return latest != no_block && are_available(values, latest) ? latest : no_block;
}

bool ValueGraph::are_available(std::span<const ClassId> values, BlockId where) const {
  return flow->blocks.size() == 1 || where == no_block || std::ranges::all_of(values, [&](ClassId value) {
           const BlockId from = facts(value).block;
           return from != no_block && flow->dominators.dominates(from, where);
         });
}

bool ValueGraph::make_available_with(ClassId id, std::span<const ClassId> values) {
  const BlockId earliest = earliest_block(values);
  BlockId& known = facts(id).block;
  if (earliest == known) return false;
  with_late_nodes_.push_back(id);
  if (earliest == no_block || (known != no_block && !flow->dominators.dominates(earliest, known))) return false;
  known = earliest;
  return true;
}

void ValueGraph::hide_late_nodes() {
  for (const ClassId id : with_late_nodes_)
    for_each_node(find(id), [&](NodeId late) {
      if (!are_available(children(node(late)), facts(id).block)) retire(late, egraph::Node::Hidden);
    });
  with_late_nodes_.clear();
}

std::uint32_t ValueGraph::latest_epoch(std::span<const ClassId> values) const {
  std::uint32_t latest = 0;
  for (const ClassId value : values) latest = std::max(latest, facts(value).epoch);
  return latest;
}

bool ValueGraph::reads_past_state(std::span<const ClassId> operands) const {
  return std::ranges::any_of(operands, [&](ClassId operand) {
    const Facts& state = facts(operand);
    return state.bits == 0 && !state.is_constant_memory && latest_epoch(operands) > state.epoch;
  });
}

ClassId ValueGraph::interned_constant(ConstantId id) {
  if (id >= constant_classes_.size()) constant_classes_.resize(id + 1, no_id);
  if (constant_classes_[id] == no_id) constant_classes_[id] = class_of(add({Constant, id, {}}));
  return find(constant_classes_[id]);
}

ClassId ValueGraph::add_hidden(const egraph::Key& key, const Facts& initial) {
  const ClassId id = class_of(add(key, egraph::Node::Hidden));
  if (id == facts_.size()) {
    facts_.push_back(initial);
    facts_.back().origin = origin;
    facts_.back().written_in = block;
    facts_.back().epoch = std::max(initial.epoch, latest_epoch(key.children) + (initial.bits == 0 ? 1 : 0));
  }
  return id;
}

bool ValueGraph::absorb(ClassId id, NodeId node_id) {
  const egraph::Node& added = node(node_id);
  const Operator op = operator_of(added);
  if (id == facts_.size()) {
    const unsigned bits = op.code == Constant ? constants[added.payload].getBitWidth() : result_bits(library, op);
    const std::uint32_t epoch = latest_epoch(children(added)) + (bits == 0 ? 1 : 0);
    facts_.push_back({.origin = origin,
                      .epoch = epoch,
                      .block = earliest_block(children(added)),
                      .written_in = block,
                      .bits = std::uint16_t(bits)});
  }
  Facts& mine = facts_[id];
  if (op.code == Constant) mine.constant = added.payload;
  bool uniform = true;
  llvm::SmallVector<KnownBits, egraph::max_arity> operands;
  for (const ClassId child : children(added)) {
    const Facts& operand = facts(child);
    operands.push_back(operand.known);
    uniform &= operand.uniform;
  }
  const KnownBits known = op.code == Constant ? bit_facts(constants[mine.constant]) : bit_facts(library, op, operands);

  const bool grew = mine.known.learn(known) || uniform > mine.uniform;
  mine.uniform |= uniform;
  return make_available_with(id, children(added)) || grew;
}

bool ValueGraph::join(ClassId into, ClassId from) {
  joined.push_back(into);
  Facts& mine = facts_[into];
  const Facts& other = facts_[from];
  bool grew = mine.known.learn(other.known) || other.uniform > mine.uniform;
  if (mine.block != other.block) {
    // Only congruence joins classes of unrelated blocks, and their common node is available above both.
    const auto [first, second] = std::minmax(mine.block, other.block);
    const BlockId earlier = second == no_block ? first : flow->dominators.common(first, second);
    grew |= std::exchange(mine.block, earlier) != earlier;
    with_late_nodes_.push_back(into);
  }
  mine.written_in = std::min(mine.written_in, other.written_in);
  mine.constant = std::min(mine.constant, other.constant);
  mine.origin = std::min(mine.origin, other.origin);
  mine.epoch = std::min(mine.epoch, other.epoch);
  mine.uniform |= other.uniform;
  mine.is_needed |= other.is_needed;
  mine.has_edges |= other.has_edges;
  mine.unwritten |= other.unwritten;
  mine.is_volatile |= other.is_volatile;
  return grew;
}

} // namespace egc
