#include "verify/validate/buffers.h"

#include <numeric>

namespace egc::validate {

std::optional<Buffers::Reach> Buffers::reach(unsigned space, const Word& address, unsigned bytes) {
  for (Buffer& buffer : buffers_)
    if (auto found = buffer.space == space ? reach(buffer, address, bytes) : std::nullopt) return found;
  return std::nullopt;
}

std::optional<Buffers::Reach> Buffers::reach(Buffer& buffer, const Word& address, unsigned bytes) {
  constexpr std::int64_t max_spread = 1 << 16, max_index_weight = 512;
  const Word start = words_.convert(ZExt, buffer.address, address.size());
  const LinearForm offset(words_.circuit, address, start);
  auto as_signed = [&](Bits128 value) { return llvm::SignExtend64(value, offset.bits); };
  auto clamped = [&](Bits128 value) { return std::clamp(as_signed(value), -max_spread, max_spread); };
  // An index from the buffer's address is meant to stay inside, so its high bits are left to be shown 0.
  const bool is_relative =
      start.back() > always ? !offset.weights.contains(gate_of(start.back())) : start != Word(start.size(), never);
  bool drops_weights = false;
  Bits128 constant = offset.constant;
  std::int64_t below = 0, above = 0, step = 0;
  for (const auto& [gate, weight] : offset.weights) {
    if (is_relative && std::abs(clamped(weight)) > max_index_weight) {
      drops_weights = true;
      if (as_signed(weight) < 0) constant += weight;
      continue;
    }
    (as_signed(weight) < 0 ? below : above) += std::abs(clamped(weight));
    step = std::gcd(step, clamped(weight));
  }
  // A gate of negative weight is the negation of a high bit, or else a sign.
  const std::int64_t middle = as_signed(std::abs(clamped(constant)) < max_spread ? constant : offset.constant);
  if (below + above >= max_spread || middle < -above || middle >= buffer.size + below) return std::nullopt;

  Reach found{&buffer};
  const bool is_fixed = step == 0 && !drops_weights;
  const Word distance = is_fixed ? Word() : words_.binary(Sub, address, start);
  for (std::int64_t at = middle - below; at <= middle + above; at += std::max<std::int64_t>(step, 1))
    if (at >= 0 && at + bytes <= buffer.size)
      found.offsets.emplace_back(at, is_fixed ? always : words_.test(Eq, distance, at));
  if (drops_weights || middle < below || middle + above + bytes > buffer.size) {
    const auto inside = llvm::make_second_range(found.offsets);
    found.leaves = negated(words_.circuit.any({inside.begin(), inside.end()}));
  }
  return found;
}

Word Buffers::byte_of(Buffer& buffer, unsigned offset, Guard guard) {
  auto select = [&](Guard condition, const Word& a, const Word& b) { return words_.select_by(condition, a, b); };
  return buffer.written[offset].read(words_.conditions, guard, select, [&] {
    Word& byte = buffer.initial[offset];
    if (byte.empty()) byte = buffer.read_only ? words_.circuit.inputs(8) : words_.junk(8);
    return byte;
  });
}

Word Buffers::read(const Reach& reach, unsigned bytes, Guard guard) {
  Word value(8 * bytes, never);
  for (const auto& [offset, is_here] : reach.offsets) {
    Word here;
    for (unsigned i = 0; i < bytes; ++i) llvm::append_range(here, byte_of(*reach.buffer, offset + i, guard));
    value = words_.select({is_here}, here, value);
  }
  return value;
}

void Buffers::write(const Reach& reach, const Word& value, const Word& mask, Guard guard) {
  Circuit& circuit = words_.circuit;
  for (const auto& [offset, is_here] : reach.offsets)
    for (unsigned at = 0; at < value.size(); at += 8) {
      Word byte = byte_of(*reach.buffer, offset + at / 8, guard);
      for (unsigned i = 0; i < 8; ++i)
        byte[i] = circuit.choose(circuit.both(is_here, mask[at + i]), value[at + i], byte[i]);
      reach.buffer->written[offset + at / 8].write(words_.conditions, guard, std::move(byte));
    }
}

} // namespace egc::validate
