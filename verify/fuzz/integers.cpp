// Integer expressions.

#include "core/operator.h"
#include "verify/fuzz/program.h"

namespace egc::fuzz {

Value Generator::splat(const Type& type, const llvm::APInt& number) {
  const std::string lane = llvm::toString(number.zextOrTrunc(type.width), 10, false);
  return {type, type.is_vector ? fmt::format("splat (i{} {})", type.width, lane) : lane};
}

/// With a `limit`, each lane is below it. One that `divides` has no lane of 0 or -1.
Value Generator::constant(const Type& type, unsigned limit, bool divides) {
  if (type.is_float) return float_constant(type);
  const bool differs = choose_.percent(40);
  run::Random random(choose_.below(1000));
  std::vector<std::string> lanes;
  for (unsigned i = 0; i < type.lanes; ++i) {
    llvm::APInt lane = limit > 0            ? llvm::APInt(type.width, random.below(limit))
                       : random.percent(80) ? random.edge(type.width)
                                            : random.bits(type.width);
    if (has(Feature::Idioms) && limit == 0 && random.percent(divides ? 60 : 25))
      lane = llvm::APInt(64, random.below(130)).zextOrTrunc(type.width);
    if (divides && (lane + 1).ule(1)) lane = llvm::APInt(type.width, 3);
    lanes.push_back(i == 0 || differs ? llvm::toString(lane, 10, type.width > 1) : lanes[0]);
  }
  if (!type.is_vector) return {type, lanes[0]};
  return {type, fmt::format("<i{} {}>", type.width, llvm::join(lanes, fmt::format(", i{} ", type.width)))};
}

/// A value that is always below `limit`, for a shift or an index.
Value Generator::below(const Type& type, unsigned limit, unsigned depth) {
  if (!choose_.percent(50)) return constant(type, limit);
  const Value masked = binary("and", value(type, depth), splat(type, llvm::bit_ceil(limit) - 1));
  if (llvm::isPowerOf2_32(limit)) return masked;
  return intrinsic(type, "umin", {masked, splat(type, limit - 1)});
}

/// One field of an intrinsic with overflow; the other may be stored.
Value Generator::checked(const Type& type, unsigned field, unsigned depth) {
  const std::string name =
      fmt::format("{}.with.overflow", choose_.pick({"uadd", "sadd", "usub", "ssub", "umul", "smul"}));
  const std::string pair_type = fmt::format("{{ {}, {} }}", type.text(), type.integers(1).text());
  const std::string pair = call(pair_type, name, {value(type, depth), operand(type, depth)});
  auto extract = [&](unsigned index) {
    return Value{index == 0 ? type : type.integers(1),
                 out_.instruction("extractvalue {} {}, {}", pair_type, pair, index)};
  };
  if (!parameters_ && choose_.percent(40)) store(extract(1 - field));
  return extract(field);
}

Value Generator::condition(const Type& type, unsigned depth) {
  if (has(Feature::Floats) && choose_.percent(40)) return float_condition(type, depth);
  const Type compared = type.integers(any_width(type.lanes));
  if (choose_.percent(25)) return checked(compared, 1, depth);
  const char* predicate = choose_.pick({"eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"});
  const Value a = value(compared, depth);
  return compare(predicate, a, operand(compared, depth));
}

Value Generator::integer(const Type& type, unsigned depth) {
  const unsigned kind = choose_.below(20);
  if (kind < 6) {
    const Type from = type.integers(any_width(type.lanes));
    const char* widening = choose_.pick({"zext", "sext"});
    return cast(from.width > type.width ? "trunc" : widening, value(from, depth), type);
  }
  if (kind == 6) return checked(type, 0, depth);
  if (kind == 7) return converted_to_integer(type, depth);
  const Value a = value(type, depth);
  if (kind < 14) {
    const char* name = choose_.pick({"add", "sub", "and", "or", "xor", "mul", "add", "and", "or"});
    return binary(name, a, operand(type, depth));
  }
  if (kind < 17) {
    const char* name = choose_.pick({"shl", "lshr", "ashr"});
    return binary(name, a, below(type, type.width, depth));
  }
  if (kind == 17 && has(Feature::Division)) return quotient(a, depth);
  if (kind == 18 && has(Feature::Intrinsics)) return rare_intrinsic(a, depth);
  const std::string_view name = choose_.pick({"umin", "umax", "smin", "smax", "uadd.sat", "usub.sat", "sadd.sat",
                                              "ssub.sat", "abs", "ctlz", "cttz", "ctpop", "fshl", "fshr"});
  if (name == "ctpop") return intrinsic(type, name, {a});
  if (name == "abs" || name.starts_with("ct"))
    return intrinsic(type, name, {a, splat(i1, may_be_open_ && choose_.percent(20))});
  if (name.starts_with("fsh")) {
    // The amount is taken modulo the width.
    const bool may_vary = has(Feature::Division) || llvm::isPowerOf2_32(type.width);
    return intrinsic(type, name, {a, value(type, depth), may_vary ? operand(type, depth) : constant(type)});
  }
  return intrinsic(type, name, {a, operand(type, depth)});
}

Value Generator::rare_intrinsic(const Value& a, unsigned depth) {
  const Type& type = a.type;
  const unsigned kind = choose_.below(4);
  if (kind == 0) return intrinsic(type, type.width % 16 == 0 && choose_.percent(50) ? "bswap" : "bitreverse", {a});
  if (kind == 1) return intrinsic(type, choose_.pick({"ushl.sat", "sshl.sat"}), {a, below(type, type.width, depth)});
  if (type.is_vector || kind == 2)
    return type.width == 1 ? a : intrinsic(type, choose_.pick({"ucmp", "scmp"}), {a, operand(type, depth)});
  const std::string name = choose_.pick({"add", "or", "and", "xor", "mul", "umin", "umax", "smin", "smax"});
  return binary("xor", a, intrinsic(type, "vector.reduce." + name, {value(type.times(any_lanes(type.width)), depth)}));
}

/// A divisor that might be poison would be undefined behaviour, as are 0 and, with the lowest dividend, -1.
Value Generator::quotient(const Value& dividend, unsigned depth) {
  const Type& type = dividend.type;
  if (type.width == 1) return dividend;
  // It takes far more code than other operations.
  module_.work += type.lanes * type.width * type.width / 8;
  const char* name = choose_.pick({"udiv", "urem", "sdiv", "srem"});
  const Value one = splat(type, 1);
  Value divisor = choose_.percent(40) ? constant(type) : may_be_open_ ? argument(type) : value(type, depth);
  if (choose_.percent(25)) divisor = binary(name[0] == 's' ? "ashr" : "lshr", divisor, constant(type, type.width));
  const Value is_safe = compare("ugt", binary("add", divisor, one), one);
  return binary(name, dividend, select(is_safe, divisor, one));
}

} // namespace egc::fuzz
