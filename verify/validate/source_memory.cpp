#include "verify/validate/source_memory.h"

#include "verify/run/values.h"

namespace egc::validate {

SourceMemory::SourceMemory(const ir::Function& function, const Inputs& inputs, WordDomain& words, Addresses& addresses,
                           Decider& decider)
    : stores(words, addresses), function_(function), inputs_(inputs), words_(words), addresses_(addresses),
      decider_(decider), variables_(function),
      tables_{{run::segment_address, inputs.segment}, {run::packet_address, inputs.packet}} {
  run::Memory memory;
  variables_.add_global(memory);
  for (const run::Buffer& variable : memory.buffers) {
    if (!variable.read_only || !variable.is_initialised) continue;
    if (variables_.starts_undefined(variable)) throw Error("proofs do not cover undefined constants");
    for (const std::uint8_t byte : variable.bytes)
      llvm::append_range(tables_[variable.address], WordDomain::number(8, byte));
  }
}

SourceMemory::Object SourceMemory::object_at(const Word& address) const {
  if (const auto known = words_.as_constant(address))
    for (const auto& [start, bits] : tables_)
      if (known->getLimitedValue() - start < bits.size() / 8) return {Object::Table, start, bits.size() / 8};
  return {};
}

Word SourceMemory::look_up(const Pointer& pointer, unsigned bytes, unsigned alignment) {
  const Word &address = pointer.value.bits, &table = tables_.at(pointer.object.start);
  const Word offset = words_.binary(Sub, address, WordDomain::number(address.size(), pointer.object.start));
  Word value(8 * bytes, never);
  for (unsigned at = -pointer.object.start % alignment; at + bytes <= pointer.object.bytes; at += alignment)
    value = words_.select({words_.test(Eq, offset, at)}, WordDomain::slice(table, 8 * at, 8 * bytes), value);
  return value;
}

std::uint64_t SourceMemory::address(const ir::Symbol& symbol) const {
  if (symbol.address_space == run::local_space) throw Error("proofs do not cover variables in local memory");
  return variables_.address(symbol);
}

SourceMemory::Object SourceMemory::add_slot(const ir::StackSlot& slot) {
  constexpr std::uint64_t stack_address = 1 << 30;
  const std::uint64_t top = slots_.empty() ? stack_address : slots_.back().start + slots_.back().bytes;
  return slots_.emplace_back(Object{Object::Slot, llvm::alignTo(top, slot.alignment), slot.bytes});
}

void SourceMemory::open_private_aperture() {
  addresses_.flat_pointers.may_be_private = true;
  for (const auto& [argument, bits] : llvm::zip(function_.arguments, inputs_.arguments))
    if (run::is_pointer(argument.type)) assume_in_space(bits, run::global_space, everywhere);
}

std::vector<SourceMemory::Case> SourceMemory::cases(egc::Access access, const Pointer& pointer, Guard guard) {
  FlatPointers& flat = addresses_.flat_pointers;
  const auto& [address, open] = pointer.value;
  if (!flat.may_be_private || access.space != run::flat_space) return {{access, pointer, guard}};
  const auto to_private = [&](const Word& offset, Object object, Guard where) {
    if (const auto known = words_.as_constant(offset); known && object.kind == Object::Unknown)
      for (const Object& slot : slots_)
        if (known->getZExtValue() - slot.start < slot.bytes) object = slot;
    Case found{access, {{offset, open}, object}, where};
    found.access.space = run::private_space;
    return found;
  };
  if (pointer.object.kind == Object::Slot) {
    assume(flat.is_private(address), guard);
    return {to_private(WordDomain::slice(address, 0, 32), pointer.object, guard)};
  }
  if (pointer.object.kind != Object::Unknown) return {{access, pointer, guard}};
  std::vector<Case> found;
  for (const FlatCase& each : flat.cases(address)) {
    const Guard where = words_.conditions.both(guard, each.guard);
    found.push_back(each.is_private ? to_private(each.address, {}, where)
                                    : Case{access, {{each.address, open}}, where});
  }
  return found;
}

bool SourceMemory::may_reach_slot(egc::Access access, const Pointer& pointer) {
  return pointer.object.kind == Object::Slot || llvm::any_of(cases(access, pointer, everywhere), [&](const Case& each) {
           return each.access.space != access.space;
         });
}

void SourceMemory::assume_in_space(const Word& pointer, unsigned space, Guard guard) {
  constexpr unsigned global_address_bits = 47, local_address_bits = 16;
  const unsigned bits = space == run::local_space ? local_address_bits : global_address_bits;
  if (space == run::flat_space && addresses_.flat_pointers.may_be_private) return;
  if (function_.is_kernel && bits < pointer.size())
    assume(negated(words_.circuit.any(WordDomain::slice(pointer, bits, pointer.size() - bits))), guard);
}

void SourceMemory::assume_valid(const ir::Instruction& instruction, egc::Access access, const Pointer& pointer,
                                Guard guard) {
  const auto& [address, open] = pointer.value;
  const Object& object = pointer.object;
  assume(negated(words_.circuit.any(open)), guard);
  const unsigned alignment = std::max<unsigned>(instruction.alignment, access.alignment);
  assume(negated(words_.circuit.any(WordDomain::slice(address, 0, llvm::Log2_32(alignment)))), guard);
  const unsigned space = run::backing_space(access.space);
  assume_in_space(address, space, guard);
  if (object.kind == Object::Argument) assume_in_space(inputs_.arguments[object.start], space, everywhere);
  if (object.kind == Object::Unknown || object.kind == Object::Argument) return;
  const Word offset = words_.binary(Sub, address, WordDomain::number(address.size(), object.start));
  assume(object.bytes < access.bits / 8 ? never : words_.test(Ule, offset, object.bytes - access.bits / 8), guard);
}

Place SourceMemory::locate(const ir::Instruction& instruction, egc::Access access, const Pointer& pointer,
                           bool is_store, Guard guard) {
  if (pointer.object.kind == Object::Slot) return addresses_.locate(run::private_space, pointer.value.bits);
  const Place start = addresses_.locate(run::backing_space(access.space), pointer.value.bits);
  // No work-item may write what a kernel reads through a `noalias readonly` argument.
  const ir::Parameter* argument =
      pointer.object.kind == Object::Argument ? &function_.arguments[pointer.object.start] : nullptr;
  const bool is_unwritten =
      argument && argument->no_alias && argument->read_only && !is_store && !instruction.is_volatile;
  accesses.push_back({{start, access.bits / 8, is_store, guard},
                      instruction.alignment,
                      run::is_constant_space(access.space) || is_unwritten,
                      instruction.is_volatile,
                      pointer.object});
  return start;
}

SourceMemory::Operand SourceMemory::load_case(const ir::Instruction& instruction, egc::Access access,
                                              const Pointer& pointer, Guard guard) {
  assume_valid(instruction, access, pointer, guard);
  if (pointer.object.kind == Object::Table)
    return {look_up(pointer, access.bits / 8, instruction.alignment), Word(access.bits, never)};
  const Place start = locate(instruction, access, pointer, false, guard);
  const bool is_constant = pointer.object.kind != Object::Slot && accesses.back().is_constant && guard == everywhere;
  Operand value;
  for (unsigned i = 0; i < access.bits / 8; ++i) {
    const Place place = addresses_.plus(start, i);
    if (is_constant) constant_bytes.insert(place);
    const Stores::Byte byte =
        is_constant ? Stores::Byte{addresses_.initial_byte(place), Word(8, never)} : stores.read(place, guard);
    llvm::append_range(value.bits, byte.bits);
    llvm::append_range(value.open, byte.open);
  }
  const Word padding = WordDomain::slice(value.bits, access.bits - instruction.padding, instruction.padding);
  assume(negated(words_.circuit.any(padding)), guard);
  return value;
}

SourceMemory::Operand SourceMemory::load(const ir::Instruction& instruction, egc::Access access, const Pointer& pointer,
                                         Guard guard) {
  Operand value;
  for (const Case& each : cases(access, pointer, guard)) {
    const Operand here = load_case(instruction, each.access, each.pointer, each.guard);
    value = value.bits.empty() ? here : select(words_.conditions.given(each.guard, guard), here, value);
  }
  return value;
}

void SourceMemory::store(const ir::Instruction& instruction, egc::Access access, const Pointer& pointer, Operand value,
                         Guard guard) {
  std::fill(value.open.end() - instruction.padding, value.open.end(), always);
  for (const Case& each : cases(access, pointer, guard)) {
    assume_valid(instruction, each.access, each.pointer, each.guard);
    stores.write(locate(instruction, each.access, each.pointer, true, each.guard), value, Word(access.bits, always),
                 each.guard);
  }
}

void SourceMemory::barrier(Guard guard) {
  stores.barrier(guard);
  barrier_at_ = accesses.size();
  if (lone_fence_at_ == barrier_at_) lone_fence_at_.reset();
}

void SourceMemory::fence() {
  if (barrier_at_ != accesses.size() && !lone_fence_at_) lone_fence_at_ = accesses.size();
}

void SourceMemory::finish() {
  if (lone_fence_at_) throw Error("one work-item cannot show the order that a fence keeps among several");
  auto are_apart = [&](const Object& a, const Object& b) {
    return a.kind == Object::Argument && b.kind == Object::Argument && a != b &&
           (function_.arguments[a.start].no_alias || function_.arguments[b.start].no_alias);
  };
  for (const Access& store : accesses)
    for (const Access& other : accesses)
      if (store.is_store && (other.is_constant || are_apart(store.object, other.object)))
        assume(negated(addresses_.overlap(other.start, other.bytes, store.start, store.bytes)),
               words_.conditions.both(store.guard, other.guard));
}

} // namespace egc::validate
