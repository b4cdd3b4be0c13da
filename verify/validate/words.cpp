#include "verify/validate/words.h"

#include "core/concrete.h"

#include <llvm/ADT/STLExtras.h>

namespace egc::validate {

namespace {

Word inverted(Word word) {
  for (Bit& bit : word) bit = negated(bit);
  return word;
}

} // namespace

Word WordDomain::constant(const llvm::APInt& value) {
  Word word(value.getBitWidth());
  for (unsigned i = 0; i < word.size(); ++i) word[i] = value[i] ? always : never;
  return word;
}

std::optional<llvm::APInt> WordDomain::as_constant(const Word& value) const {
  if (llvm::any_of(value, [&](Bit bit) { return circuit.resolve(bit) > always; })) return std::nullopt;
  return circuit.samples().value(value);
}

/// Gives the carry out.
Bit WordDomain::add_to(Word& sum, const Word& addend, Bit carry) {
  for (unsigned i = 0; i < sum.size(); ++i) {
    const Bit before = std::exchange(sum[i], circuit.sum(sum[i], addend[i], carry));
    carry = circuit.majority(before, addend[i], carry);
  }
  return carry;
}

/// Made of the same gates as the carry of the addition or subtraction that it tests.
Bit WordDomain::is_below(Word a, Word b, bool is_signed) {
  if (is_signed) a.back() = negated(a.back()), b.back() = negated(b.back());
  if (const auto known = carries_.find({a, b}); known != carries_.end()) return known->second;
  Bit borrow = never;
  for (unsigned i = 0; i < a.size(); ++i) borrow = circuit.majority(negated(a[i]), b[i], borrow);
  return borrow;
}

Word WordDomain::shift(Primitive code, Word value, const Word& amount) {
  const unsigned size = value.size(), stages = llvm::Log2_32_Ceil(size);
  const Bit fill = code == AShr ? value.back() : never;
  for (unsigned stage = 0; stage < stages; ++stage) {
    Word moved(size);
    for (unsigned i = 0; i < size; ++i) {
      const unsigned from = code == Shl ? i - (1U << stage) : i + (1U << stage);
      moved[i] = from < size ? value[from] : fill;
    }
    value = choose(amount[stage], moved, value);
  }
  return choose(circuit.any(slice(amount, stages, size - stages)), Word(size, fill), value);
}

Word WordDomain::multiply(Word a, Word b) {
  if (const auto x = as_constant(a), y = as_constant(b); x && y) return constant(*x * *y);
  if (as_constant(a)) std::swap(a, b);
  const bool is_hard = !as_constant(b);
  if (is_hard) {
    a = hard_operand(a, true), b = hard_operand(b, true);
    // Comparing from the low end orders a product's operands and their extensions alike.
    if (a > b) std::swap(a, b);
  }
  Word product(a.size(), never);
  for (unsigned row = 0; row < b.size(); ++row) {
    if (b[row] == never) continue;
    Word partial(a.size(), never);
    for (unsigned i = row; i < a.size(); ++i) partial[i] = circuit.both(a[i - row], b[row]);
    add_to(product, partial, never);
  }
  if (is_hard) after_hard(product);
  return product;
}

Word WordDomain::divide(Primitive code, const Word& a, const Word& b) {
  const unsigned size = a.size();
  if (const auto divisor = as_constant(b)) {
    if (const auto dividend = as_constant(a)) return constant(ConcreteDomain::binary(code, *dividend, *divisor));
    if (divisor->isPowerOf2() && code == UDiv) return shift(LShr, a, number(size, divisor->logBase2()));
    if (divisor->isPowerOf2() && code == URem) return binary(And, a, constant(*divisor - 1));
  }
  return narrowest_division(code, hard_operand(a, true), hard_operand(b, true));
}

/// Operands divide alike however far they have been extended, but for a divisor of 0 and a quotient that overflows.
Word WordDomain::narrowest_division(Primitive code, Word a, Word b) {
  const unsigned size = a.size();
  if (a.back() == never && b.back() == never) code = code == SDiv ? UDiv : code == SRem ? URem : code;
  const bool is_signed = code == SDiv || code == SRem;
  const auto is_extended = [&](const Word& word) { return word.back() == (is_signed ? word[word.size() - 2] : never); };
  while (a.size() > 2 && is_extended(a) && is_extended(b)) a.pop_back(), b.pop_back();
  Word result = box(code, a.size(), {a, b});
  if (a.size() == size) return result;
  Bit fill = code == UDiv ? test(Eq, b, 0) : is_signed ? result.back() : never;
  if (code == SDiv) {
    const Bit is_lowest = test(Eq, a, constant(llvm::APInt::getSignedMinValue(a.size())));
    fill = circuit.both(fill, negated(circuit.both(is_lowest, test(Eq, b, Word(b.size(), always)))));
  }
  result.resize(size, fill);
  return result;
}

Word WordDomain::hard_operand(Word operand, bool may_be_limb) {
  before_hard(operand, may_be_limb);
  return circuit.resolve(std::move(operand));
}

Word WordDomain::box(Primitive code, unsigned bits, std::vector<Word> operands) {
  ++hard_operations;
  Word result = circuit.apply({code, bits, std::move(operands)});
  after_hard(result);
  return result;
}

std::optional<llvm::APInt> WordDomain::distance(const Word& a, const Word& b) const {
  auto gap = [&](unsigned sample) { return circuit.samples().value(a, sample) - circuit.samples().value(b, sample); };
  const bool is_constant =
      a.size() <= max_width && gap(0) == gap(1) && gap(0) == gap(2) && LinearForm(circuit, a, b).weights.empty();
  return is_constant ? std::optional(gap(0)) : std::nullopt;
}

/// A loop's counter is often a constant away from its limit.
Bit WordDomain::is_different(const Word& a, const Word& b) {
  Word differences(a.size());
  for (unsigned i = 0; i < a.size(); ++i) differences[i] = circuit.differ(a[i], b[i]);
  const Bit result = circuit.any(differences);
  const auto gap = result > always ? distance(a, b) : std::nullopt;
  return !gap ? result : gap->isZero() ? never : always;
}

Bit WordDomain::compare(Primitive code, const Word& a, const Word& b) {
  const unsigned known_gates = circuit.size();
  const Bit result = code == Eq || code == Ne     ? is_different(a, b) ^ (code == Eq)
                     : code == Ult || code == Slt ? is_below(a, b, code == Slt)
                                                  : negated(is_below(b, a, code == Sle));
  if (gate_of(result) >= known_gates) conditions.add_comparison(result);
  return result;
}

Word WordDomain::binary(Primitive code, const Word& a, const Word& b) {
  Word result = a;
  auto bitwise = [&](Bit (Circuit::*gate)(Bit, Bit)) {
    for (unsigned i = 0; i < a.size(); ++i) result[i] = (circuit.*gate)(a[i], b[i]);
    return result;
  };
  switch (code) {
  case Add: {
    const Bit carry = add_to(result, b, never);
    carries_[{result, a}] = carries_[{result, b}] = carry;
    return step(result);
  }
  case Sub: add_to(result, inverted(b), always); return step(result);
  case Mul: return multiply(a, b);
  case Shl:
  case LShr:
  case AShr: return step(shift(code, a, b));
  case And: return bitwise(&Circuit::both);
  case Or: return bitwise(&Circuit::either);
  case Xor: return bitwise(&Circuit::differ);
  default: return code >= Eq ? Word{compare(code, a, b)} : divide(code, a, b);
  }
}

Word WordDomain::choose(Bit condition, const Word& a, const Word& b) {
  Word result(a.size());
  for (unsigned i = 0; i < a.size(); ++i) result[i] = circuit.choose(condition, a[i], b[i]);
  return result;
}

Word WordDomain::convert(Primitive code, Word value, unsigned bits) {
  if (code == ZExt || code == SExt) {
    value.resize(bits, code == SExt ? Bit(value.back()) : never);
    return value;
  }
  return floats_.convert(code, std::move(value), bits);
}

} // namespace egc::validate
