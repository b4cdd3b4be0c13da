#include "targets/x86/shuffle/step.h"

#include <bit>

namespace egc::x86 {

namespace {

constexpr unsigned from_y = register_bytes;

Picks picks_of(Step::Kind kind, unsigned immediate) {
  const unsigned lane = std::bit_floor(immediate), part = immediate - lane;
  const auto ordered = [&](unsigned i, unsigned bytes) {
    return (immediate >> i / bytes % 4 * 2 & 3) * bytes + i % bytes;
  };
  const auto blended = [&](unsigned bytes) {
    return make_picks([&](unsigned i) { return i + (immediate >> i / bytes & 1) * from_y; });
  };
  const auto interleaved = [&](unsigned start) {
    return make_picks([&](unsigned i) { return start + i / (2 * lane) * lane + i % lane + i / lane % 2 * from_y; });
  };
  switch (kind) {
  case Step::Source: return whole_source(immediate);
  case Step::Zero: return all_picks(zero_pick);
  case Step::Pack: return make_picks([&](unsigned i) { return 2 * i - i % lane; });
  case Step::ShiftLeft: return make_picks([&](unsigned i) { return (i & (lane - 1)) < part ? zero_pick : i - part; });
  case Step::ShiftRight:
    return make_picks([&](unsigned i) { return (i & (lane - 1)) + part < lane ? i + part : zero_pick; });
  case Step::Extend:
    return make_picks([&](unsigned i) { return i % lane < part ? i / lane * part + i % lane : zero_pick; });
  case Step::Movq: return make_picks([](unsigned i) { return i < half ? i : zero_pick; });
  case Step::Pshufd: return make_picks([&](unsigned i) { return ordered(i, 4); });
  case Step::Pshuflw: return make_picks([&](unsigned i) { return i < half ? ordered(i, 2) : i; });
  case Step::Pshufhw: return make_picks([&](unsigned i) { return i < half ? i : half + ordered(i, 2); });
  case Step::UnpackLow: return interleaved(0);
  case Step::UnpackHigh: return interleaved(half);
  case Step::Shufps: return make_picks([&](unsigned i) { return ordered(i, 4) + i / half * from_y; });
  case Step::Movhlps: return make_picks([](unsigned i) { return i < half ? from_y + half + i : i; });
  case Step::LowLane: return make_picks([&](unsigned i) { return i < lane ? from_y + i : i; });
  case Step::Palignr: return make_picks([&](unsigned i) { return (i + immediate) ^ from_y; });
  case Step::Blendps: return blended(4);
  case Step::Pblendw: return blended(2);
  case Step::Insertps:
    return make_picks([&](unsigned i) {
      if ((immediate >> i / 4 & 1) != 0) return unsigned(zero_pick);
      return i / 4 == (immediate >> 4 & 3) ? from_y + (immediate >> 6) * 4 + i % 4 : i;
    });
  case Step::HalveDwords: return make_picks([&](unsigned i) { return 2 * i - i % 2 + immediate; });
  default: return all_picks(open_pick);
  }
}

} // namespace

Step::Step(Kind kind, unsigned immediate) : kind(kind), immediate(immediate), picks(picks_of(kind, immediate)) {}

unsigned Step::cost(bool has_one_operand) const {
  switch (kind) {
  case Source:
  case Fold: return 0;
  case Zero: return copy_cost;
  case Or:
  case Movq:
  case Blendps: return logic_cost;
  case Mask: return logic_cost + pool_cost;
  case ShiftLeft:
  case ShiftRight: return immediate > register_bytes ? shuffle_cost : logic_cost + 1;
  case Pshufb: return shuffle_cost + pool_cost;
  case HalveDwords: return shuffle_cost + (logic_cost + 1) * (immediate == 0 ? 2 : 1) * (has_one_operand ? 1 : 2);
  default: return shuffle_cost;
  }
}

Picks Step::apply(const Picks& x, const Picks& y) const {
  if (is_leaf()) return picks;
  const auto read = [&](unsigned pick) { return (source_of(pick) == 0 ? x : y)[place_of(pick)]; };
  return make_picks([&](unsigned i) {
    if (kind == Or) return x[i] == zero_pick ? y[i] : y[i] == zero_pick ? x[i] : open_pick;
    for (unsigned byte = 0; kind == Pack && byte < immediate; ++byte)
      if (read(picks[i] - i % immediate + immediate + byte) != zero_pick) return open_pick;
    return is_byte(picks[i]) ? read(picks[i]) : picks[i];
  });
}

} // namespace egc::x86
