#include "verify/validate/lanes.h"

namespace egc::validate {

namespace {

constexpr unsigned lane_index_bits = 6, wave_size = 1 << lane_index_bits;
constexpr unsigned max_uniform_splits = 6;

} // namespace

Lanes::Lanes(WordDomain& words)
    : words_(words), circuit_(words.circuit), conditions_(words.conditions),
      lane_(circuit_.inputs(lane_index_bits, Gate::Varies)), has_idle_lanes_(circuit_.inputs(1)[0]) {}

Word Lanes::ballot(Bit own) {
  Word& mask = ballots_[own];
  if (!mask.empty()) return mask;
  mask = own == never ? Word(wave_size, never) : circuit_.inputs(wave_size, Gate::OfBallot);
  for (int lane = 0; own != never && lane < int(wave_size); ++lane) views_[gate_of(mask[lane])] = {own, never, lane};
  return mask;
}

Lanes::View Lanes::view(Bit bit) {
  bit = circuit_.resolve(bit);
  const Gate gate = circuit_.gate(gate_of(bit));
  if ((gate.traits & Gate::OfBallot) == 0 || gate.kind == Gate::Output || gate.kind == Gate::Sum) return {bit, bit};
  if (!views_.contains(gate_of(bit))) {
    const View a = view(gate.in[0]), b = view(gate.in[1]), c = view(gate.in[2]);
    const int position = std::max({a.position, b.position, c.position});
    auto fits = [&](const View& operand) { return operand.position == position || operand.position == View::anywhere; };
    // A gate that mixes lanes is just a number, the same for all of them.
    views_[gate_of(bit)] = fits(a) && fits(b) && fits(c) ? View{circuit_.like(gate, a.own, b.own, c.own),
                                                                circuit_.like(gate, a.idle, b.idle, c.idle), position}
                                                         : View{bit & ~1U, bit & ~1U};
  }
  const View& known = views_[gate_of(bit)];
  return {known.own ^ (bit % 2), known.idle ^ (bit % 2), known.position};
}

std::optional<Lanes::View> Lanes::view(const Word& mask) {
  if (mask.size() != wave_size) return std::nullopt;
  const View first = view(mask[0]);
  for (int lane = 0; lane < int(wave_size); ++lane) {
    const View next = view(mask[lane]);
    if (next.own != first.own || next.idle != first.idle || (next.position != lane && next.position != View::anywhere))
      return std::nullopt;
  }
  return first;
}

Bit Lanes::own_bit(const Word& mask) {
  if (const auto known = view(mask)) return known->own;
  Word own_bits = mask;
  for (int lane = 0; lane < int(wave_size); ++lane)
    if (const View bit = view(mask[lane]); bit.position == lane) own_bits[lane] = bit.own;
  return words_.binary(LShr, own_bits, words_.convert(ZExt, lane_, wave_size))[0];
}

std::optional<Bit> Lanes::any(const Word& mask) {
  if ((circuit_.traits(mask) & Gate::OfBallot) == 0) return std::nullopt;
  const auto known = view(mask);
  if (!known) return std::nullopt;
  const Guard active = in_some_lane(conditions_.guard(known->own), max_uniform_splits);
  return circuit_.either(conditions_.bit(active), circuit_.both(has_idle_lanes_, known->idle));
}

/// Tests that all lanes share are taken out first, so that a uniform branch made of a mask is seen to be one.
Guard Lanes::in_some_lane(Guard condition, unsigned splits) {
  if (!circuit_.varies({conditions_.bit(condition)})) return condition;
  if (const auto test = splits > 0 ? conditions_.uniform_test(condition) : std::nullopt) {
    auto arm = [&](Guard way) {
      return conditions_.both(way, in_some_lane(conditions_.given(condition, way), splits - 1));
    };
    const Guard passed = arm(*test);
    return conditions_.either(passed, arm(!*test));
  }
  Guard& other = in_other_lanes_[condition.id];
  if (other == nowhere) other = conditions_.guard(circuit_.inputs(1)[0]);
  return conditions_.either(condition, other);
}

Word Lanes::in_first_lane(Word value, Guard active) {
  for (Bit& bit : value) {
    if (!circuit_.varies({bit})) continue;
    Bit& other = in_first_lane_[{gate_of(bit), active.id}];
    if (other == never) other = circuit_.inputs(1)[0];
    bit = other ^ (bit % 2);
  }
  return value;
}

} // namespace egc::validate
