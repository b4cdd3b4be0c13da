// Vectors as SIMD code has them: in whole registers, built from lanes, shuffled in regular ways, and reduced.

#include "core/operator.h"
#include "verify/fuzz/program.h"

namespace egc::fuzz {

namespace {

/// Which of twice `sources` elements each of `count` is.
std::vector<unsigned> regular_mask(unsigned count, unsigned sources, run::Random& random) {
  const unsigned kind = random.below(9), start = random.below(2 * sources), period = 1U << random.below(3);
  std::vector<unsigned> mask;
  for (unsigned i = 0; i < count; ++i) {
    const unsigned other = random.percent(50) ? sources : 0, group = i / (2 * period) * (2 * period);
    const unsigned choices[] = {i + other,
                                i / 2 + i % 2 * sources + start % 2 * (sources / 2),
                                start + i,
                                (start + i) % sources,
                                i * 2 * period + start % (2 * period),
                                group + (i + start) % (2 * period),
                                i % (2 * period) == 0 ? i / (2 * period) : sources,
                                i == start % count ? random.below(2 * sources) : i,
                                random.below(sources)};
    mask.push_back(choices[kind] % (2 * sources));
  }
  return mask;
}

} // namespace

Type Generator::register_of(const Type& lane) {
  const unsigned bits = choose_.pick({128U, 128U, 128U, 128U, 256U, 256U, 64U, 512U, 32U});
  return lane.times(std::clamp(llvm::bit_floor(bits / lane.width), 2U, max_lanes));
}

Value Generator::shuffled(const Value& a, const Value& b, std::span<const int> mask) {
  const Type type = a.type.times(mask.size());
  const auto text = [](int lane) { return lane == poison_lane ? "i32 poison" : fmt::format("i32 {}", lane); };
  return {type, out_.instruction("shufflevector {}, {}, {} <{}>", a.typed(), b.typed(), type.integers(32).text(),
                                 llvm::join(llvm::map_range(mask, text), ", "))};
}

/// It moves neighbouring lanes together, as a shuffle of wider ones would.
Value Generator::regular_shuffle(const Type& type, unsigned depth) {
  const Type from = choose_.percent(30) ? register_of(type.lane()) : type;
  const Value a = value(from, depth);
  const Value b = choose_.percent(25) ? Value{from, "zeroinitializer"} : choose_.percent(25) ? a : operand(from, depth);
  run::Random random(choose_.below(100'000));
  unsigned group = random.pick({1U, 1U, 1U, 2U, 4U});
  while (type.lanes % group != 0 || from.lanes % group != 0) group /= 2;
  const unsigned poisoned = may_be_open_ ? random.pick({0, 0, 20, 50}) : 0;
  std::vector<int> mask;
  for (const unsigned element : regular_mask(type.lanes / group, from.lanes / group, random))
    for (unsigned i = 0; i < group; ++i) mask.push_back(random.percent(poisoned) ? poison_lane : element * group + i);
  return shuffled(a, b, mask);
}

Value Generator::built(const Type& type, unsigned depth) {
  constexpr unsigned most_inserts = 16;
  Value whole = may_be_open_ && choose_.percent(60) ? Value{type, "poison"} : operand(type, 0);
  const unsigned chance = choose_.pick({100U, 100U, 60U, 25U});
  for (unsigned lane = 0; lane < std::min(type.lanes, most_inserts); ++lane)
    if (choose_.percent(chance))
      whole.name = out_.instruction("insertelement {}, {}, i32 {}", whole.typed(),
                                    operand(type.lane(), std::min(depth, 1U)).typed(), lane);
  return whole;
}

Value Generator::reduced(const Value& vector) {
  const Type lane = vector.type.lane();
  if (lane.is_float) {
    const std::string name = choose_.pick({"fadd", "fmul", "fmin", "fmax", "fminimum", "fmaximum"});
    if (name == "fadd" || name == "fmul") return intrinsic(lane, "vector.reduce." + name, {operand(lane, 0), vector});
    return intrinsic(lane, "vector.reduce." + name, {vector});
  }
  const std::string name = choose_.pick({"add", "add", "or", "and", "xor", "mul", "umin", "umax", "smin", "smax"});
  if (name.size() > 3 || !may_be_open_ || choose_.percent(70))
    return intrinsic(lane, "vector.reduce." + name, {vector});
  Value partial = vector;
  for (unsigned count = vector.type.lanes / 2; count > 0; count /= 2) {
    std::vector<int> mask(vector.type.lanes, poison_lane);
    for (unsigned i = 0; i < count; ++i) mask[i] = count + i;
    partial = binary(name, partial, shuffled(partial, {vector.type, "poison"}, mask));
  }
  return {lane, out_.instruction("extractelement {}, i32 0", partial.typed())};
}

Value Generator::any_or_all(const Value& mask) {
  if (choose_.percent(40)) return reduced(mask);
  const Type packed = i32.integers(mask.type.lanes);
  const char* predicate = choose_.pick({"eq", "ne"});
  return compare(predicate, cast("bitcast", mask, packed), {packed, choose_.pick({"0", "-1"})});
}

} // namespace egc::fuzz
