// Expressions that only move bits.

#include "core/operator.h"
#include "verify/fuzz/program.h"

namespace egc::fuzz {

namespace {

/// Another type of the same size.
Type reshaped(const Type& type, Choices& choices) {
  std::vector<Type> shapes;
  for (unsigned lanes = 1; lanes <= max_lanes; ++lanes)
    if (type.bits() % lanes == 0 && type.bits() / lanes <= max_width)
      shapes.push_back({lanes, type.bits() / lanes, lanes > 1});
  return shapes[choices.below(shapes.size())];
}

} // namespace

Value Generator::moved(const Type& type, unsigned depth) {
  if (has(Feature::Idioms) && type.is_vector && choose_.percent(50))
    return choose_.percent(25) ? built(type, depth) : regular_shuffle(type, depth);
  const Type index = i32.integers(choose_.pick({32U, 32U, 64U, 8U}));
  const unsigned kind = choose_.below(8);
  if (kind < 2) {
    const Value condition = value(kind == 0 ? type.integers(1) : i1, depth), a = operand(type, depth);
    return select(condition, a, operand(type, depth));
  }
  if (kind < 4) return cast("bitcast", value(reshaped(type, choose_), depth), type);
  if (kind == 4 && choose_.percent(30)) return {type, out_.instruction("freeze {}", value(type, depth).typed())};
  if (type.is_vector && kind < 7) return shuffle(type, depth);
  const Value whole = value(type.is_vector ? type : type.times(any_lanes(type.width)), depth);
  if (type.is_vector) {
    const Value lane = value(type.lane(), depth), at = below(index, type.lanes, depth);
    return {type, out_.instruction("insertelement {}, {}, {}", whole.typed(), lane.typed(), at.typed())};
  }
  if (kind < 7)
    return {type,
            out_.instruction("extractelement {}, {}", whole.typed(), below(index, whole.type.lanes, depth).typed())};
  return intrinsic(type, "experimental.vector.extract.last.active",
                   {whole, value(whole.type.integers(1), depth),
                    may_be_open_ && choose_.percent(20) ? Value{type, "poison"} : operand(type, depth)});
}

Value Generator::shuffle(const Type& type, unsigned depth) {
  const Type from = choose_.percent(50) ? type.times(any_lanes(type.width)) : type;
  const Value a = value(from, depth), b = value(from, depth);
  run::Random random(choose_.below(1000));
  const unsigned jumps = random.pick({0, 30, 100}), step = random.pick({1, 1, 0, 2});
  std::vector<int> mask;
  for (unsigned lane = random.below(2 * from.lanes); mask.size() < type.lanes;) {
    mask.push_back(random.percent(4) && may_be_open_ ? poison_lane : int(lane));
    lane = (random.percent(jumps) ? random.below(2 * from.lanes) : lane + step) % (2 * from.lanes);
  }
  return shuffled(a, b, mask);
}

} // namespace egc::fuzz
