#include "verify/validate/machine.h"

#include "verify/run/kernel_arguments.h"

#include "verify/run/simulator.h"

#include <numeric>

namespace egc::validate {

using run::Term;

namespace {

constexpr unsigned lane_index_bits = 6, wave_size = 1 << lane_index_bits;

} // namespace

Machine::Machine(WordDomain& words, Source& source)
    : stores(words, source.addresses), words_(words), circuit_(words.circuit), source_(source),
      lane_(circuit_.inputs(lane_index_bits, true)), active_lanes_(circuit_.inputs(wave_size, false)) {
  term({}); // The memory state.
}

Term Machine::term(Word word) {
  const auto [entry, is_new] = term_ids_.try_emplace(circuit_.resolve(std::move(word)), terms_.size());
  if (is_new) terms_.push_back(&entry->first);
  return {entry->second, unsigned(entry->first.size())};
}

static Word value_of(const run::DispatchField& field, const Inputs& inputs) {
  if (field.source == run::DispatchField::Argument) return inputs.arguments[field.index];
  if (field.source == run::DispatchField::Groups) return inputs.groups[field.index];
  if (field.source == run::DispatchField::GlobalSize) return inputs.global_size[field.index];
  if (field.source == run::DispatchField::GroupSize) return inputs.group_size[field.index];
  return WordDomain::constant({32, field.source == run::DispatchField::Number ? field.index : 0});
}

run::SymbolicLaunch Machine::launch(const ir::Function& function, const Inputs& inputs) {
  run::SymbolicLaunch launch{&function};
  for (const Word& argument : inputs.arguments) launch.arguments.push_back(term(argument));
  for (unsigned axis = 0; axis < 3; ++axis) {
    launch.group[axis] = term(inputs.group[axis]);
    launch.item[axis] = term(inputs.item[axis]);
  }
  if (!function.is_kernel) return launch;

  const run::DispatchLayout layout = run::segment_layout(function);
  Word segment = circuit_.inputs(8 * layout.bytes, false);
  for (const run::DispatchField& field : layout.fields) {
    Word value = value_of(field, inputs);
    value.resize(8 * field.bytes, never);
    llvm::copy(value, segment.begin() + 8 * field.offset);
  }
  for (unsigned at = 0; at < segment.size(); at += 8)
    launch.argument_bytes.push_back(term(WordDomain::slice(segment, at, 8)));
  return launch;
}

Term Machine::binary(Primitive code, const Term& a, const Term& b) {
  // Scalar code tests a uniform condition by masking it with `exec` and comparing that with 0.
  auto is_ballot = [&](const Term& mask) { return uniform_ballots_.contains(mask.id); };
  if (code == And && is_ballot(a) && is_ballot(b)) return ballot(binary(And, lane_bit(a), lane_bit(b)));
  if ((code == Eq || code == Ne) && is_ballot(a) && word(b) == Word(wave_size, never))
    return binary(code, lane_bit(a), term({never}));

  const Term result = term(words_.binary(code, word(a), word(b)));
  if (code == And || code == Or || code == Xor)
    if (const auto x = known_lane_bit(a), y = known_lane_bit(b); x && y)
      lane_bits_.emplace(result.id, words_.binary(code, {*x}, {*y})[0]);
  return result;
}

Term Machine::select(const Term& condition, const Term& a, const Term& b) {
  const Term result = term(words_.select(word(condition), word(a), word(b)));
  if (const auto x = known_lane_bit(a), y = known_lane_bit(b); x && y)
    lane_bits_.emplace(result.id, circuit_.choose(word(condition)[0], *x, *y));
  return result;
}

Term Machine::slice(const Term& value, unsigned offset, unsigned bits) {
  return term(WordDomain::slice(word(value), offset, bits));
}

Term Machine::convert(Primitive code, const Term& value, unsigned bits) {
  return term(words_.convert(code, word(value), bits));
}

Term Machine::floating(Primitive code, std::span<const Term> operands) {
  std::vector<Word> words;
  for (const Term& operand : operands) words.push_back(word(operand));
  return term(words_.floating(code, words));
}

void Machine::forbid(Bit fails, std::string_view fault) {
  if (fails == never) return;
  obligations.push_back(
      {fails, instruction_.empty() ? std::string(fault) : fmt::format("at '{}': {}", instruction_, fault)});
}

void Machine::require(const Term& condition, std::string_view fault) {
  forbid(words_.test(Ne, word(condition), Word(condition.bits, always)), fault);
}

// Memory

void Machine::add_buffer(std::string name, unsigned space, const Term& address, unsigned size,
                         std::span<const Term> bytes, bool read_only) {
  buffers_.push_back({std::move(name), run::backing_space(space), word(address), size, read_only});
  for (unsigned i = 0; i < bytes.size(); ++i) buffers_.back().bytes[i] = word(bytes[i]);
}

Word& Machine::byte_of(Buffer& buffer, unsigned offset) {
  Word& byte = buffer.bytes[offset];
  if (byte.empty()) byte = circuit_.inputs(8, !buffer.read_only);
  return byte;
}

/// An access belongs to a buffer if it is a small distance from it, and must then be shown to stay inside.
std::optional<Machine::Reach> Machine::reach(unsigned space, const Word& address, unsigned bytes) {
  constexpr std::int64_t max_spread = 1 << 16, max_index_weight = 512;
  for (Buffer& buffer : buffers_) {
    if (buffer.space != run::backing_space(space)) continue;
    const Word start = words_.convert(ZExt, buffer.address, address.size());
    const LinearForm offset(circuit_, address, start);
    auto as_signed = [&](Bits128 value) { return llvm::SignExtend64(value, offset.bits); };
    auto clamped = [&](Bits128 value) { return std::clamp(as_signed(value), -max_spread, max_spread); };
    // An index from a symbolic address is meant to stay in its buffer, so its high bits are left to be shown 0.
    const bool is_relative = start.back() > always && !offset.weights.contains(gate_of(start.back()));
    bool drops_weights = false;
    Bits128 constant = offset.constant;
    std::int64_t below = 0, above = 0, step = 0;
    for (const auto& [gate, weight] : offset.weights) {
      if (is_relative && std::abs(clamped(weight)) > max_index_weight) {
        drops_weights = true;
        if (as_signed(weight) < 0) constant += weight; // The gate is the negation of the bit.
        continue;
      }
      (as_signed(weight) < 0 ? below : above) += std::abs(clamped(weight));
      step = std::gcd(step, clamped(weight));
    }
    const std::int64_t middle = as_signed(constant);
    if (below + above >= max_spread || middle < -above || middle >= buffer.size + below) continue;

    Reach found{&buffer};
    const bool is_fixed = step == 0 && !drops_weights;
    const Word distance = is_fixed ? Word() : words_.binary(Sub, address, start);
    for (std::int64_t at = middle - below; at <= middle + above; at += std::max<std::int64_t>(step, 1))
      if (at >= 0 && at + bytes <= buffer.size)
        found.offsets.emplace_back(at, is_fixed ? always : words_.test(Eq, distance, at));
    if (drops_weights || middle < below || middle + above + bytes > buffer.size) {
      const auto inside = llvm::make_second_range(found.offsets);
      forbid(negated(circuit_.any({inside.begin(), inside.end()})), fmt::format("the access leaves '{}'", buffer.name));
    }
    return found;
  }
  return std::nullopt;
}

void Machine::begin_access(Access access, const Term& address, bool is_write) {
  log_.push_back({run::backing_space(access.space), address, access.bits / 8, is_write});
  if (access.alignment > 1)
    forbid(circuit_.any(WordDomain::slice(word(address), 0, llvm::Log2_32(access.alignment))),
           fmt::format("the access is not aligned to {}", access.alignment));
}

/// Whether each byte is in one of the IR's loads, rounded out to its alignment.
Bit Machine::is_readable(Place start, unsigned bytes) {
  Bit all = always;
  for (unsigned i = 0; i < bytes; ++i) {
    const Place place = source_.addresses.plus(start, i);
    auto is_loaded = [&](bool at_same_base) {
      Word loads;
      for (const Source::Access& access : source_.accesses)
        if (!access.is_store && (access.start.base == place.base) == at_same_base)
          loads.push_back(source_.addresses.within(place, access.start, llvm::alignTo(access.bytes, access.alignment)));
      return circuit_.any(loads);
    };
    if (is_loaded(true) != always) all = circuit_.both(all, is_loaded(false));
  }
  return all;
}

Term Machine::load(Access access, const Term&, const Term& address) {
  const unsigned bytes = access.bits / 8;
  begin_access(access, address, false);
  if (const auto found = reach(access.space, word(address), bytes)) {
    Word value(access.bits, never);
    for (const auto& [offset, is_here] : found->offsets) {
      Word here;
      for (unsigned i = 0; i < bytes; ++i) llvm::append_range(here, byte_of(*found->buffer, offset + i));
      value = words_.select({is_here}, here, value);
    }
    return term(value);
  }
  Addresses& addresses = source_.addresses;
  const Place start = addresses.locate(run::backing_space(access.space), word(address));
  trace.push_back({start.base, start.offset, bytes, false});
  forbid(negated(is_readable(start, bytes)), "it reads beyond the IR's loads");
  Word value;
  for (unsigned i = 0; i < bytes; ++i) {
    // The code is shown to write only where the IR does, which is never constant memory.
    const Place place = addresses.plus(start, i);
    llvm::append_range(value, source_.constant_bytes.contains(place) ? addresses.initial_byte(place)
                                                                     : stores.read(place).bits);
  }
  return term(value);
}

Term Machine::store(Access access, const Term&, const Term& address, const Term& value, const Term& mask) {
  begin_access(access, address, true);
  const auto found = reach(access.space, word(address), access.bits / 8);
  if (!found) {
    const Place start = source_.addresses.locate(run::backing_space(access.space), word(address));
    stores.write(start, {word(value), Word(access.bits, never)}, word(mask));
    if (const auto bits = as_constant(mask); bits && !bits->isZero()) {
      const unsigned first = bits->countr_zero() / 8, end = llvm::divideCeil(bits->getActiveBits(), 8);
      trace.push_back({start.base, source_.addresses.plus(start, first).offset, end - first, true});
    }
    return state();
  }
  if (found->buffer->read_only) forbid(always, fmt::format("it writes '{}', which is read-only", found->buffer->name));
  for (const auto& [offset, is_here] : found->offsets)
    for (unsigned i = 0; i < access.bits; ++i) {
      Bit& bit = byte_of(*found->buffer, offset + i / 8)[i % 8];
      bit = circuit_.choose(circuit_.both(is_here, word(mask)[i]), word(value)[i], bit);
    }
  return state();
}

Term Machine::overlap(const run::SymbolicAccess& a, const run::SymbolicAccess& b) {
  auto buffer_of = [&](const run::SymbolicAccess& access) {
    const auto found = reach(access.space, word(access.address), access.bytes);
    return found ? found->buffer : nullptr;
  };
  if (a.space != b.space || buffer_of(a) != buffer_of(b)) return term({never});
  Addresses& addresses = source_.addresses;
  const Place first = addresses.locate(a.space, word(a.address)), second = addresses.locate(b.space, word(b.address));
  return term({addresses.overlap(first, a.bytes, second, b.bytes)});
}

// Lanes

Term Machine::ballot(const Term& bit) {
  const Bit own = word(bit)[0];
  const bool varies = circuit_.varies({own});
  const Word others = varies ? circuit_.inputs(wave_size, false) : Word(wave_size, own);
  Word mask;
  for (unsigned lane = 0; lane < wave_size; ++lane)
    mask.push_back(
        circuit_.choose(words_.test(Eq, lane_, lane), own, circuit_.both(active_lanes_[lane], others[lane])));
  const Term result = term(mask);
  lane_bits_.emplace(result.id, own);
  if (!varies) uniform_ballots_.insert(result.id);
  return result;
}

std::optional<Bit> Machine::known_lane_bit(const Term& mask) const {
  if (mask.bits != wave_size) return std::nullopt;
  if (llvm::all_equal(word(mask))) return word(mask)[0];
  const auto known = lane_bits_.find(mask.id);
  return known == lane_bits_.end() ? std::nullopt : std::optional(known->second);
}

Term Machine::lane_bit(const Term& mask) {
  if (const auto known = known_lane_bit(mask)) return term({*known});
  return term({words_.binary(LShr, word(mask), words_.convert(ZExt, lane_, wave_size))[0]});
}

Term Machine::in_first_lane(const Term& value) {
  Word result = word(value);
  for (Bit& bit : result) {
    if (!circuit_.varies({bit})) continue;
    Bit& other = in_first_lane_[gate_of(bit)];
    if (other == never) other = circuit_.inputs(1, false)[0];
    bit = other ^ (bit % 2);
  }
  return term(result);
}

} // namespace egc::validate
