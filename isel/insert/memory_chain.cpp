#include "isel/insert/memory_chain.h"

namespace egc {

namespace {

std::vector<bool> find_blocks_after_writes(const ir::Function& function) {
  std::vector<bool> reached(function.blocks.size());
  std::vector<BlockId> work;
  const auto writes = [&](ir::ValueId id) {
    return function.body[id].effect == ir::Effect::Writes || function.body[id].is_volatile;
  };
  for (const ir::Block& block : function.blocks)
    if (!block.successors.empty() && std::ranges::any_of(block.instructions, writes))
      work.insert(work.end(), block.successors.begin(), block.successors.end());
  while (!work.empty()) {
    const BlockId block = work.back();
    work.pop_back();
    if (reached[block]) continue;
    reached[block] = true;
    work.insert(work.end(), function.blocks[block].successors.begin(), function.blocks[block].successors.end());
  }
  return reached;
}

} // namespace

MemoryChain::MemoryChain(const ir::Function& function, const Target& target, ValueGraph& graph, Saturator& saturator)
    : function_(function), target_(target), graph_(graph), saturator_(saturator),
      follows_write_(find_blocks_after_writes(function)), state_(new_state(EntryState, {}, {.unwritten = true})),
      argument_memory_(new_constant_memory()), constant_memory_(argument_memory_) {}

void MemoryChain::begin_block(BlockId block) {
  state_ = new_state(EntryState, {}, {.epoch = graph_.facts(state_).epoch + 1, .unwritten = !follows_write_[block]});
  constant_memory_ = no_id;
}

ClassId MemoryChain::insert(ir::ValueId id, std::span<const ClassId> operands) {
  const ir::Instruction& instruction = function_.body[id];
  if (instruction.op.code == Load || instruction.op.code == Store) return insert_access(instruction, operands);
  if (instruction.op.code < primitive_count)
    throw Error("'{}' is not supported on this target", describe(Primitive(instruction.op.code)).name);
  llvm::SmallVector<ClassId, 4> all{state_};
  all.append(operands.begin(), operands.end());
  const ClassId result = saturator_.make(instruction.op, all);
  if (instruction.effect == ir::Effect::Writes) state_ = result;
  return result;
}

void MemoryChain::store(const Operator& op, ClassId address, ClassId value) {
  state_ = saturator_.make(op, {state_, address, value});
  saturator_.saturate(state_);
}

ClassId MemoryChain::new_state(Primitive kind, std::initializer_list<ClassId> operands, Facts facts) {
  facts.uniform = true;
  facts.block = graph_.block;
  return graph_.add_hidden({kind, states_made_++, operands}, facts);
}

ClassId MemoryChain::new_constant_memory() {
  return new_state(EntryState, {}, {.unwritten = true, .is_constant_memory = true});
}

ClassId MemoryChain::constant_memory() {
  if (constant_memory_ == no_id) constant_memory_ = new_constant_memory();
  return constant_memory_;
}

void MemoryChain::renew_state(bool is_volatile) {
  const bool unwritten = graph_.facts(state_).unwritten && !is_volatile;
  state_ = new_state(Order, {state_}, {.unwritten = unwritten, .is_volatile = is_volatile});
  graph_.has_volatile |= is_volatile;
}

ClassId MemoryChain::insert_access(const ir::Instruction& instruction, std::span<const ClassId> operands) {
  Access access(instruction.op);
  const MemoryKind memory = target_.memory_kind(access.space);
  // A load may widen within its alignment, which a volatile one must not.
  if (instruction.is_volatile) access.alignment = std::min(access.alignment, std::bit_floor(access.bits / 8));
  const Operator op(instruction.op.code, access.bits, access.pointer_bits, access.alignment, memory.space);
  if (instruction.is_volatile) renew_state(true);
  if (op.code == Store) {
    if (memory.is_constant) throw Error("a store to constant memory is not supported");
    store(op, operands[0], operands[1]);
    return state_;
  }
  if (instruction.is_volatile) return keep(saturator_.make(op, {state_, operands[0]}));
  if (instruction.padding == 0)
    return saturator_.make(op, {memory.is_constant ? constant_memory() : state_, operands[0]});

  // Only this load may take its padding to be zero, so it reads a state that no other load shares.
  if (!memory.is_constant) renew_state();
  const ClassId value = saturator_.make(op, {memory.is_constant ? new_constant_memory() : state_, operands[0]});
  if (!memory.is_constant) renew_state();
  graph_.facts(value).known.zero |= low_128(llvm::APInt::getHighBitsSet(access.bits, instruction.padding));
  return value;
}

/// Makes the next state wait for all of a volatile load, and hides the load from its users' patterns.
ClassId MemoryChain::keep(ClassId loaded) {
  const unsigned bits = graph_.facts(loaded).bits;
  const unsigned piece = std::max(target_.setting("word_bits"), target_.setting("vector_bits"));
  saturator_.saturate(loaded);
  ClassId whole = no_id;
  for (unsigned offset = 0; offset < bits; offset += piece) {
    const unsigned size = std::min(piece, bits - offset);
    const ClassId part = saturator_.make(Operator(Freeze, size), {saturator_.extract(loaded, offset, size)});
    saturator_.need(part);
    saturator_.saturate(part);
    state_ = new_state(Order, {state_, part}, {});
    whole = offset == 0 ? part : saturator_.make(Operator(Concat, offset, size), {whole, part});
  }
  return whole;
}

} // namespace egc
