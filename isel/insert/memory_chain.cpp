#include "isel/insert/memory_chain.h"

namespace egc {

MemoryChain::MemoryChain(const ir::Function& function, const Target& target, ValueGraph& graph, Saturator& saturator)
    : function_(function), target_(target), graph_(graph), saturator_(saturator), clobbers_(function, target),
      state_(new_state(EntryState, {}, {.uniform = true, .unwritten = true})), argument_memory_(new_constant_memory()),
      constant_memory_(argument_memory_) {}

void MemoryChain::begin_block(BlockId block) {
  clobbers_.begin_block(block);
  state_ = new_state(EntryState, {},
                     {.epoch = graph_.facts(state_).epoch + 1, .uniform = true, .unwritten = !clobbers_.has_written()});
  constant_memory_ = no_id;
  follows_call_ = false;
}

ClassId MemoryChain::insert(ir::ValueId id, std::span<const ClassId> operands) {
  const ir::Instruction& instruction = function_.body[id];
  Operands all{no_id};
  all.append(operands.begin(), operands.end());
  if (instruction.op.code < primitive_count && !has_address(instruction))
    throw Error("'{}' is not supported on this target", describe(Primitive(instruction.op.code)).name);
  const Operator op = has_address(instruction) ? in_rule_terms(instruction, all[1]) : instruction.op;
  graph_.has_volatile |= instruction.is_volatile;
  if (instruction.effect == ir::Effect::Reads) return read(instruction, op, all);

  clobbers_.pass(id);
  const Facts& facts = graph_.facts(state_);
  if (instruction.is_volatile || facts.is_streaming != instruction.is_streaming)
    state_ =
        new_state(Order, {state_}, {.is_volatile = instruction.is_volatile, .is_streaming = instruction.is_streaming});
  return write(op, all);
}

void MemoryChain::store(const Operator& op, ClassId address, ClassId value) {
  saturator_.saturate(write(op, {no_id, address, value}));
}

ClassId MemoryChain::load(const Operator& op, ClassId address) {
  return saturator_.make(op, {state_, address});
}

void MemoryChain::call(CallPlaces& places) {
  for (const CallPlaces::Operand& input : places.inputs) {
    saturator_.need(input.value);
    saturator_.saturate(input.value);
  }
  state_ = graph_.add_hidden({Call, graph_.calls.size(), {&state_, 1}}, {.block = graph_.block, .uniform = true});
  for (CallPlaces::Operand& result : places.results)
    result.value = graph_.add_hidden({CallResult, std::uint64_t(&result - places.results.data()), {&state_, 1}},
                                     {.block = graph_.block, .bits = result.bits, .uniform = true});
  graph_.calls.push_back(places);
}

ClassId MemoryChain::pass(ir::ValueId call) {
  clobbers_.pass(call);
  follows_call_ = true;
  return state_;
}

ClassId MemoryChain::new_state(Primitive kind, std::initializer_list<ClassId> operands, Facts facts) {
  facts.block = graph_.block;
  return graph_.add_hidden({kind, states_made_++, operands}, facts);
}

ClassId MemoryChain::new_constant_memory() {
  return new_state(EntryState, {}, {.uniform = true, .unwritten = true, .is_constant_memory = true});
}

ClassId MemoryChain::constant_memory() {
  if (constant_memory_ == no_id) constant_memory_ = new_constant_memory();
  return constant_memory_;
}

/// An access's operator and address, in the space that the rules know and with the alignment that they may use.
Operator MemoryChain::in_rule_terms(const ir::Instruction& instruction, ClassId& address) {
  Access access(instruction.op);
  const MemoryKind memory = target_.memory_kind(access.space);
  if (memory.is_constant && instruction.effect == ir::Effect::Writes)
    throw Error("a store to constant memory is not supported");
  if (access.pointer_bits < memory.pointer_bits) {
    address = saturator_.make(Operator(ZExt, 1, access.pointer_bits, memory.pointer_bits), {address});
    access.pointer_bits = memory.pointer_bits;
  }
  if (instruction.op.code == Load || instruction.op.code == Store) {
    // A load may widen within its alignment. A volatile one must not, nor one within an alignment that was not stated.
    const unsigned natural = std::min(std::bit_floor(access.bits / 8), 64U);
    const unsigned known = 1U << std::countr_one(std::uint8_t(graph_.facts(address).known.zero));
    if (instruction.is_volatile) access.alignment = std::min(access.alignment, natural);
    if (access.bits / 8 % natural == 0) access.alignment = std::max(access.alignment, std::min(known, natural));
  }
  return Operator(instruction.op.code, access.bits, access.pointer_bits, access.alignment, memory.space);
}

ClassId MemoryChain::write(const Operator& op, Operands operands) {
  operands[0] = state_;
  state_ = saturator_.make(op, operands);
  // Whatever each lane wrote, all now find the same at one address.
  graph_.facts(state_).uniform = true;
  if (old_value_ != no_id)
    graph_.add_equal({OtherResult, 0, {&state_, 1}}, graph_.founder(std::exchange(old_value_, no_id)),
                     egraph::congruence, egraph::Node::Hidden);
  return state_;
}

ClassId MemoryChain::read(const ir::Instruction& load, const Operator& op, Operands operands) {
  if (target_.library[target_.library.operations[op.code].name] == "atomic.old") {
    const Facts facts{.epoch = graph_.facts(state_).epoch + 1, .block = graph_.block, .bits = load.bits};
    return old_value_ = graph_.add_hidden({op.code, states_made_++, {}}, facts);
  }
  operands[0] = has_address(load) ? state_for(load, operands[1]) : state_;
  const ClassId value = saturator_.make(op, operands);
  if (load.is_volatile) return keep(value);
  if (load.padding != 0) {
    graph_.facts(value).known.zero |= low_128(llvm::APInt::getHighBitsSet(load.bits, load.padding));
    if (operands[0] == state_) state_ = new_state(Order, {state_}, {.uniform = true});
  }
  return value;
}

/// A state's facts describe the loads that read it, so a load that differs from the last gets a new one.
ClassId MemoryChain::state_for(const ir::Instruction& load, ClassId address) {
  const Clobbers::When written = load.is_volatile || follows_call_ ? Clobbers::Earlier : clobbers_.of(load);
  const Facts wanted{.uniform = !target_.memory_kind(Access(load.op).space).is_per_lane,
                     .unwritten = written != Clobbers::Earlier,
                     .is_volatile = load.is_volatile,
                     .is_streaming = load.is_streaming};
  // Only this load may take its padding to be zero, so it reads a state that no other shares.
  const bool is_alone = load.padding != 0 || load.is_volatile;
  if (written == Clobbers::Never && wanted.uniform && !load.is_streaming)
    return is_alone ? new_constant_memory() : constant_memory();
  const Facts& facts = graph_.facts(state_);
  // Only a scalar unit cares that memory is unwritten.
  const bool history_fits = facts.unwritten == wanted.unwritten || (wanted.unwritten && !graph_.facts(address).uniform);
  if (is_alone || !history_fits || facts.uniform != wanted.uniform || facts.is_streaming != wanted.is_streaming)
    state_ = new_state(Order, {state_}, wanted);
  return state_;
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
    state_ = new_state(Order, {state_, part}, {.uniform = true});
    whole = offset == 0 ? part : saturator_.make(Operator(Concat, offset, size), {whole, part});
  }
  return whole;
}

} // namespace egc
