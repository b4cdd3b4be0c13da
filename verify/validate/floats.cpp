#include "verify/validate/floats.h"

#include "core/concrete.h"
#include "verify/validate/words.h"

namespace egc::validate {

namespace {

constexpr unsigned half_bits = 16, float_bits = 32;

Word with_sign(Word value, Bit sign) {
  value.back() = sign;
  return value;
}

Word size_of(const Word& value) {
  return with_sign(value, never);
}

Word opposite(const Word& value) {
  return with_sign(value, negated(value.back()));
}

Word number(double value, unsigned bits) {
  return WordDomain::constant(encode_float(value, bits));
}

/// A `float` has over twice the digits of a `half`, so these round alike through one.
bool may_go_through_float(Primitive code) {
  return code >= FAdd && code <= FRoundEven && code != Fma;
}

} // namespace

/// Arithmetic does not tell one NaN from another.
Word Floats::operand(const Word& value) {
  const Word merged = words_.hard_operand(value);
  const auto plain = plain_.find(size_of(merged));
  return plain == plain_.end() ? merged : words_.hard_operand(with_sign(plain->second, merged.back()));
}

Word Floats::box(Primitive code, unsigned bits, std::vector<Word> operands) {
  Word result = words_.box(code, bits, std::move(operands));
  canonical_.insert(size_of(result));
  return result;
}

Bit Floats::is_nan(const Word& value) {
  return words_.test(Ult, WordDomain::constant(FloatFormat(value.size()).infinity()), size_of(value));
}

Word Floats::canonical(const Word& value) {
  if (canonical_.contains(size_of(value))) return value;
  const Word nan = WordDomain::constant(FloatFormat(value.size()).quiet_nan());
  const Word size = words_.select({is_nan(value)}, nan, size_of(value));
  canonical_.insert(size);
  plain_.emplace(size, size_of(value));
  return with_sign(size, value.back());
}

/// The same number in fewer bits, if it is known to have come from them or is a constant that they hold.
std::optional<Word> Floats::narrowed(const Word& value, unsigned bits) {
  const Word size = size_of(value);
  if (const auto known = narrower_.find(size); known != narrower_.end() && known->second.size() == bits)
    return with_sign(known->second, value.back());
  const auto constant = words_.as_constant(size);
  if (!constant || decode_float(encode_float(decode_float(*constant), bits)) != decode_float(*constant)) return {};
  return with_sign(number(decode_float(*constant), bits), value.back());
}

Bit Floats::compare(Primitive code, const Word& a, const Word& b) {
  for (unsigned bits = half_bits; bits < a.size(); bits *= 2)
    if (const auto x = narrowed(a, bits), y = narrowed(b, bits); x && y) return compare(code, *x, *y);
  Circuit& circuit = words_.circuit;
  const Bit unordered = circuit.either(is_nan(a), is_nan(b));
  if (code == FUnordered) return unordered;
  const Bit zeros = circuit.both(words_.test(Eq, size_of(a), 0), words_.test(Eq, size_of(b), 0));
  auto is_below = [&](const Word& x, const Word& y) {
    const Bit if_negative = circuit.choose(y.back(), words_.test(Ult, size_of(y), size_of(x)), negated(zeros));
    return circuit.choose(x.back(), if_negative,
                          circuit.both(negated(y.back()), words_.test(Ult, size_of(x), size_of(y))));
  };
  const Bit holds = code == FLt   ? is_below(a, b)
                    : code == FLe ? negated(is_below(b, a))
                                  : circuit.either(zeros, words_.test(Eq, a, b)) ^ (code == FNe);
  return circuit.both(negated(unordered), holds);
}

Word Floats::add(Word a, Word b) {
  if (a == b) return multiply(a, number(2, a.size()));
  if (a > b) std::swap(a, b);
  if (a == number(-0.0, a.size())) return canonical(b);
  return box(FAdd, a.size(), {a, b});
}

Word Floats::multiply(const Word& a, const Word& b) {
  const Word x = size_of(a), y = size_of(b), one = number(1, a.size());
  const Word size =
      x == one || y == one ? canonical(x == one ? y : x) : box(FMul, a.size(), {std::min(x, y), std::max(x, y)});
  return with_sign(size, words_.circuit.differ(a.back(), b.back()));
}

Word Floats::arithmetic(Primitive code, std::span<const Word> in) {
  const Word &a = in[0], &b = in[std::min<std::size_t>(1, in.size() - 1)];
  const unsigned bits = a.size();
  const Word x = size_of(a), y = size_of(b);
  const Bit product_sign = words_.circuit.differ(a.back(), b.back());
  switch (code) {
  case FAdd: return add(a, b);
  case FMul: return multiply(a, b);
  case FDiv: return with_sign(box(code, bits, {x, y}), product_sign);
  case FRem: return with_sign(box(code, bits, {x, y}), a.back());
  case Fma: return box(code, bits, {with_sign(std::min(x, y), product_sign), std::max(x, y), in[2]});
  case FTrunc:
  case FRoundEven: return with_sign(box(code, bits, {x}), a.back());
  case FFloor:
  case FCeil: return with_sign(box(FFloor, bits, {code == FCeil ? opposite(a) : a}), a.back());
  default: return box(code, bits, {a});
  }
}

Word Floats::apply(Primitive code, std::span<const Word> operands) {
  const unsigned bits = operands[0].size();
  if (code == FEstimate) return words_.box(code, bits, {words_.hard_operand(operands[0]), operands[1]});
  if (describe(code).shape == Shape::Compare) return {compare(code, operands[0], operands[1])};
  llvm::SmallVector<llvm::APInt, 3> constants;
  for (const Word& value : operands)
    if (const auto constant = words_.as_constant(value)) constants.push_back(*constant);
  if (constants.size() == operands.size()) return WordDomain::constant(ConcreteDomain().floating(code, constants));

  ++words_.hard_operations;
  auto is_one = [&](const Word& value) { return size_of(value) == number(1, bits); };
  const bool widens =
      bits == half_bits && may_go_through_float(code) && !(code == FMul && llvm::any_of(operands, is_one));
  llvm::SmallVector<Word, 3> in;
  for (const Word& value : operands) in.push_back(operand(widens ? convert(FPExt, value, float_bits) : value));
  return widens ? convert(FPTrunc, arithmetic(code, in), bits) : arithmetic(code, in);
}

Word Floats::from_integer(Primitive code, Word value, unsigned bits) {
  // What a `float` must round is too large for a `half`.
  if (bits == half_bits) return convert(FPTrunc, from_integer(code, std::move(value), float_bits), bits);
  value = words_.hard_operand(std::move(value), true);
  // A number converts alike however far it has been extended.
  if (value.back() == never) code = UIToFP;
  while (value.size() > 1 && value.back() == (code == UIToFP ? never : value[value.size() - 2])) value.pop_back();
  return with_sign(box(code, bits, {value}), code == UIToFP ? never : value.back());
}

Word Floats::convert(Primitive code, Word value, unsigned bits) {
  if (const auto known = words_.as_constant(value))
    return WordDomain::constant(ConcreteDomain::convert(code, *known, bits));
  if (code == UIToFP || code == SIToFP) return from_integer(code, std::move(value), bits);
  if (code == FPToUISat || code == FPToSISat)
    return words_.box(code, bits, {operand(value.size() == half_bits ? convert(FPExt, value, float_bits) : value)});
  if (bits == value.size()) return canonical(value);
  if (code == FPExt && bits > 2 * value.size()) return convert(code, convert(code, value, float_bits), bits);

  value = operand(value);
  if (const auto narrow = code == FPTrunc ? narrowed(value, bits) : std::nullopt) return canonical(*narrow);
  const Word result = with_sign(box(code, bits, {size_of(value)}), value.back());
  if (code == FPExt) narrower_.emplace(size_of(result), size_of(value));
  return result;
}

} // namespace egc::validate
