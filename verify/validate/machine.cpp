#include "verify/validate/machine.h"

#include "verify/run/memory.h"

namespace egc::validate {

using run::Term;

Machine::Machine(WordDomain& words, Addresses& addresses, std::set<Place> constant_bytes)
    : stores(words, addresses), words_(words), circuit_(words.circuit), addresses_(addresses),
      constant_bytes_(std::move(constant_bytes)), buffers_(words), lanes_(words) {
  term({}); // The memory state.
}

Term Machine::term(Word word) {
  terms_.push_back(circuit_.resolve(std::move(word)));
  const auto [entry, is_new] = term_ids_.try_emplace(terms_.back(), terms_.size() - 1);
  if (!is_new) terms_.pop_back();
  return {entry->second, unsigned(entry->first.size())};
}

run::SymbolicLaunch Machine::launch(const ir::Function& function, const Inputs& inputs) {
  run::SymbolicLaunch launch{&function};
  for (const Word& argument : inputs.arguments) launch.arguments.push_back(term(argument));
  for (unsigned axis = 0; axis < 3; ++axis) {
    launch.group[axis] = term(inputs.group[axis]);
    launch.item[axis] = term(inputs.item[axis]);
  }
  for (unsigned at = 0; at < inputs.segment.size(); at += 8)
    launch.argument_bytes.push_back(term(WordDomain::slice(inputs.segment, at, 8)));
  for (unsigned at = 0; at < inputs.packet.size(); at += 8)
    launch.packet_bytes.push_back(term(WordDomain::slice(inputs.packet, at, 8)));
  return launch;
}

Term Machine::binary(Primitive code, const Term& a, const Term& b) {
  if (code == Eq || code == Ne)
    if (const auto any = lanes_.any(words_.binary(Xor, word(a), word(b)))) return term({*any ^ (code == Eq)});
  // As between a place in the frame and the stack pointer.
  if (const auto gap = code == Sub ? words_.distance(word(a), word(b)) : std::nullopt) return constant(*gap);
  return term(words_.binary(code, word(a), word(b)));
}

Term Machine::select(const Term& condition, const Term& a, const Term& b) {
  return term(words_.select(word(condition), word(a), word(b)));
}

Term Machine::slice(const Term& value, unsigned offset, unsigned bits) {
  return bits == value.bits ? value : term(WordDomain::slice(word(value), offset, bits));
}

Term Machine::convert(Primitive code, const Term& value, unsigned bits) {
  return term(words_.convert(code, word(value), bits));
}

Term Machine::floating(Primitive code, std::span<const Term> operands) {
  llvm::SmallVector<Word, 3> words;
  for (const Term& operand : operands) words.push_back(word(operand));
  return term(words_.floating(code, words));
}

void Machine::forbid(Bit fails, std::string_view fault) {
  fails = circuit_.both(fails, words_.conditions.bit(matters_));
  if (fails == never) return;
  obligations.push_back(
      {fails, instruction_.empty() ? std::string(fault) : fmt::format("at '{}': {}", instruction_, fault)});
}

void Machine::require(const Term& condition, std::string_view fault) {
  forbid(words_.test(Ne, word(condition), Word(condition.bits, always)), fault);
}

void Machine::add_buffer(std::string name, unsigned space, const Term& address, unsigned size,
                         std::span<const Term> bytes, bool read_only) {
  Buffers::Buffer buffer{std::move(name), run::backing_space(space), word(address), size, read_only};
  for (unsigned i = 0; i < bytes.size(); ++i) buffer.initial[i] = word(bytes[i]);
  buffers_.add(std::move(buffer));
}

std::optional<Buffers::Reach> Machine::begin_access(egc::Access access, const Term& address, bool is_write) {
  const unsigned space = run::backing_space(access.space);
  log_.push_back({space, address, access.bits / 8, is_write});
  if (access.alignment > 1)
    forbid(circuit_.any(WordDomain::slice(word(address), 0, llvm::Log2_32(access.alignment))),
           fmt::format("the access is not aligned to {}", access.alignment));
  auto reach = buffers_.reach(space, word(address), access.bits / 8);
  if (reach) forbid(reach->leaves, fmt::format("the access leaves '{}'", reach->buffer->name));
  return reach;
}

Term Machine::load(egc::Access access, const Term&, const Term& address) {
  const unsigned bytes = access.bits / 8;
  if (const auto reach = begin_access(access, address, false)) return term(buffers_.read(*reach, bytes, runs_));
  const Place start = addresses_.locate(run::backing_space(access.space), word(address));
  accesses.push_back({{start, bytes, false, matters_}, instruction_});
  Word value;
  for (unsigned i = 0; i < bytes; ++i) {
    // The code is shown to write only where the IR does, which is never constant memory.
    const Place place = addresses_.plus(start, i);
    llvm::append_range(value, constant_bytes_.contains(place) ? addresses_.initial_byte(place)
                                                              : stores.read(place, runs_).bits);
  }
  if (atomic_ == None) return term(value);
  atomic_ = Loaded;
  return term(stores.disturbed(value));
}

Term Machine::store(egc::Access access, const Term&, const Term& address, const Term& value, const Term& mask) {
  if (const auto reach = begin_access(access, address, true)) {
    if (reach->buffer->read_only)
      forbid(always, fmt::format("it writes '{}', which is read-only", reach->buffer->name));
    buffers_.write(*reach, word(value), word(mask), runs_);
    return state();
  }
  const Place start = addresses_.locate(run::backing_space(access.space), word(address));
  const run::Tracked<Word> stored{word(value), Word(access.bits, never)};
  stores.write(start, stored, word(mask), runs_);
  llvm::append_range(store_masks, word(mask));
  if (atomic_ == Loaded) stores.atomics.push_back({{start, access.bits / 8, true, runs_}, stored});
  if (const auto bits = as_constant(mask); bits && !bits->isZero()) {
    const unsigned first = bits->countr_zero() / 8, end = llvm::divideCeil(bits->getActiveBits(), 8);
    accesses.push_back({{addresses_.plus(start, first), end - first, true, runs_}});
  }
  return state();
}

std::vector<run::FlatCase<Term>> Machine::flat_cases(const Term& address) {
  std::vector<run::FlatCase<Term>> cases;
  for (const auto& [guard, bits, is_private] : addresses_.flat_pointers.cases(word(address)))
    cases.push_back({guard, term(bits), is_private});
  return cases;
}

Term Machine::overlap(const run::SymbolicAccess& a, const run::SymbolicAccess& b) {
  auto buffer_of = [&](const run::SymbolicAccess& access) {
    const auto found = buffers_.reach(access.space, word(access.address), access.bytes);
    return found ? found->buffer : nullptr;
  };
  if (a.space != b.space || buffer_of(a) != buffer_of(b)) return term({never});
  const Place first = addresses_.locate(a.space, word(a.address)), second = addresses_.locate(b.space, word(b.address));
  return term({addresses_.overlap(first, a.bytes, second, b.bytes)});
}

} // namespace egc::validate
