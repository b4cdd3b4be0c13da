// Float expressions and conversions.

#include "verify/fuzz/program.h"

namespace egc::fuzz {

Value Generator::float_constant(const Type& type) {
  if (!has(Feature::Floats) || choose_.percent(25)) return cast("bitcast", constant(type.integers(type.width)), type);
  const char* lane = choose_.pick({"1.0", "0.0", "2.0", "0.5", "-1.0", "4.0", "-0.0", "-2.0", "3.0", "-0.75", "255.0"});
  return {type, type.is_vector ? fmt::format("splat ({} {})", type.lane().text(), lane) : lane};
}

Value Generator::float_condition(const Type& type, unsigned depth) {
  const Type compared = type.floats(type.lanes * 64 <= max_bits ? float_width() : 16);
  const Value a = value(compared, depth);
  if (choose_.percent(10)) return intrinsic(type, "is.fpclass", {a, splat(i32, choose_.below(1024))});
  const char* predicate =
      choose_.pick({"olt", "ole", "ogt", "oge", "oeq", "one", "ord", "ult", "ule", "ugt", "uge", "ueq", "une", "uno"});
  return compare(predicate, a, operand(compared, depth));
}

Value Generator::real(const Type& type, unsigned depth) {
  const unsigned kind = choose_.below(20);
  const Value a = value(type, depth);
  if (kind < 9) {
    const std::string name =
        kind == 8 ? choose_.pick({"fdiv", "fdiv", "fdiv", "frem"}) : choose_.pick({"fadd", "fmul", "fsub"});
    const char* flags =
        may_be_open_ && choose_.percent(20) ? choose_.pick({" nnan", " nsz", " contract", " nnan ninf nsz"}) : "";
    return binary(name + flags, a, operand(type, depth));
  }
  if (kind < 11) return {type, out_.instruction("fneg {}", a.typed())};
  if (kind < 13) return intrinsic(type, "fabs", {a});
  if (kind < 15) {
    const char* name = choose_.pick({"floor", "ceil", "trunc", "rint", "nearbyint", "round", "roundeven", "sqrt"});
    return intrinsic(type, name, {a});
  }
  if (kind == 15)
    return intrinsic(
        type, "ldexp",
        {a, binary("ashr", operand(type.integers(32), depth), splat(type.integers(32), choose_.pick({0, 24, 28})))});
  const Value b = operand(type, depth);
  const bool has_fma = type.width > 16 || !is_evergreen();
  if (kind < 18)
    return intrinsic(type, choose_.pick({has_fma ? "fma" : "fmuladd", "fmuladd"}), {a, b, operand(type, depth)});
  const char* name = choose_.pick({"minnum", "maxnum", "copysign", "minimum", "maximum", "minimumnum", "maximumnum"});
  return intrinsic(type, name, {a, b});
}

Value Generator::converted_to_integer(const Type& type, unsigned depth) {
  const Type from = type.floats(has(Feature::Conversions) ? float_width() : 16);
  const std::string name = choose_.pick({"fptosi", "fptoui"});
  if (!may_be_open_ || (has(Feature::Conversions) && choose_.percent(20)))
    return has(Feature::Conversions) ? intrinsic(type, name + ".sat", {value(from, depth)}) : value(type, depth);
  return cast(name, value(from, depth), type);
}

Value Generator::converted_to_float(const Type& type, unsigned depth) {
  if (choose_.percent(30)) {
    const Type from = type.floats(float_width());
    return cast(from.width < type.width ? "fpext" : "fptrunc", value(from, depth), type);
  }
  const Type from = type.integers(type.width == 16 || has(Feature::Conversions) ? any_width(type.lanes) : 32);
  const char* name = choose_.pick({"uitofp", "sitofp"});
  return cast(name, value(from, depth), type);
}

} // namespace egc::fuzz
