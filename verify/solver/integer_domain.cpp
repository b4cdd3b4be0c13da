#include "verify/solver/integer_domain.h"

#include <algorithm>

namespace egc::solver {

namespace {

using Number = IntegerDomain::Number;
using Value = IntegerDomain::Value;

Number exactly(const Integer& value) {
  return {value, value, value};
}

Number exactly(std::int64_t value) {
  return exactly(Integer(value));
}

Number operator+(const Number& a, const Number& b) {
  return {a.value + b.value, a.low + b.low, a.high + b.high};
}

Number operator-(const Number& a, const Number& b) {
  return {a.value - b.value, a.low - b.high, a.high - b.low};
}

Number operator*(const Number& a, const Number& b) {
  const auto [low, high] = std::minmax({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
  return {a.value * b.value, low, high};
}

Number operator<<(const Number& a, unsigned bits) {
  return a * exactly(power_of_two(bits));
}

bool is_multiple(const Polynomial& value, const Integer& factor) {
  return std::ranges::all_of(value.terms, [&](const auto& term) { return term.second % factor == 0; });
}

} // namespace

Value IntegerDomain::constant(const llvm::APInt& value) {
  return {exactly(Integer(value)), value.getBitWidth()};
}

Number IntegerDomain::bounded_atom(const Integer& low, const Integer& high) {
  if (high - low == 1) return exactly(low) + indicator(fresh_constant(linear_.context.bool_sort()));
  const Polynomial atom = linear_.fresh_atom();
  bounds_[*atom.lone_atom()] = {low, high};
  linear_.assume(linear_(atom - low) >= 0 && linear_(atom - high) <= 0);
  return {atom, low, high};
}

Number IntegerDomain::indicator(const z3::expr& condition) {
  return with_atom_bounds(linear_.indicator(condition.simplify()));
}

Number IntegerDomain::with_atom_bounds(const Polynomial& value) const {
  Number sum = exactly(0);
  for (const auto& [monomial, coefficient] : value.terms) {
    Number term = exactly(coefficient);
    for (const Atom atom : monomial) {
      const auto [low, high] = linear_.is_indicator(atom) ? std::pair(Integer(0), Integer(1)) : bounds_.at(atom);
      term = term * Number{{Integer(1), {atom}}, low, high};
    }
    sum = sum + term;
  }
  return sum;
}

Value IntegerDomain::junk(unsigned bits) {
  return {bounded_atom(Integer(0), power_of_two(bits) - 1), bits};
}

/// The number divided by 2^bits, rounded down.
Number IntegerDomain::shift_down(const Number& number, unsigned bits) {
  if (bits == 0) return number;
  const Integer divisor = power_of_two(bits), low = floorDiv(number.low, divisor),
                high = floorDiv(number.high, divisor);
  if (low == high) return exactly(low);
  const Polynomial whole = number.value.multiples_of(divisor), rest = number.value - whole * divisor;
  if (rest.constant()) return {whole + floorDiv(*rest.constant(), divisor), low, high};
  if (high - low > 3 || quotients_.contains({rest, bits})) {
    const Polynomial quotient = whole + quotient_atom(rest, bits).value;
    linear_.assume(linear_(quotient - low) >= 0 && linear_(quotient - high) <= 0);
    return {quotient, low, high};
  }
  // A carry has few values, and the solver is better at cases than at integers.
  Number quotient = exactly(low);
  for (Integer step = low + 1; step <= high; ++step)
    quotient = quotient + indicator(linear_(number.value - step * divisor) >= 0);
  return quotient;
}

/// Equal quotients should be one atom, since products of them are compared as polynomials.
Number IntegerDomain::quotient_atom(const Polynomial& value, unsigned bits) {
  if (bits == 0) return with_atom_bounds(value);
  if (is_multiple(value, Integer(2))) return quotient_atom(value.multiples_of(2), bits - 1);
  if (const auto atom = value.lone_atom(); atom && dividends_.contains(*atom))
    return quotient_atom(dividends_.at(*atom).first, dividends_.at(*atom).second + bits);
  if (const auto known = quotients_.find({value, bits}); known != quotients_.end()) return known->second;

  const Number range = with_atom_bounds(value);
  const Integer divisor = power_of_two(bits), low = floorDiv(range.low, divisor), high = floorDiv(range.high, divisor);
  if (low == high) return exactly(low);
  Number quotient = bounded_atom(low, high);
  const Polynomial remainder = value - quotient.value * divisor;
  linear_.assume(linear_(remainder) >= 0 && linear_(remainder - divisor) < 0);
  if (const auto atom = quotient.value.lone_atom()) dividends_.try_emplace(*atom, value, bits);
  quotients_.emplace(std::pair(value, bits), quotient);
  return quotient;
}

Number IntegerDomain::as_unsigned(const Value& value) {
  Number reduced = value.number - (shift_down(value.number, value.bits) << value.bits);
  return {reduced.value, std::max(reduced.low, Integer(0)), std::min(reduced.high, power_of_two(value.bits) - 1)};
}

Number IntegerDomain::as_signed(const Value& value) {
  const Number half = exactly(power_of_two(value.bits - 1));
  return as_unsigned({value.number + half, value.bits}) - half;
}

Number IntegerDomain::is_negative(const Number& number) {
  return number.low >= 0 ? exactly(0) : indicator(linear_(number.value) < 0);
}

Number IntegerDomain::choose(const Number& flag, const Number& a, const Number& b) {
  if (flag.low == flag.high) return flag.low == 0 ? b : a;
  return shortened({b.value + flag.value * (a.value - b.value), std::min(a.low, b.low), std::max(a.high, b.high)});
}

/// A chain of choices or products would grow a polynomial without limit, so a long one becomes an atom.
Number IntegerDomain::shortened(const Number& number) {
  constexpr std::size_t most_terms = 24;
  if (number.value.terms.size() <= most_terms) return number;
  if (number.low == number.high) return exactly(number.low);
  Number atom = bounded_atom(number.low, number.high);
  linear_.assume(linear_(atom.value - number.value) == 0);
  return atom;
}

z3::expr IntegerDomain::equal(const Value& a, const Value& b) {
  if (is_multiple(a.number.value - b.number.value, power_of_two(a.bits))) return linear_.context.bool_val(true);
  return linear_(as_unsigned(a).value - as_unsigned(b).value) == 0;
}

/// Equal operands give equal results.
void IntegerDomain::record(const Application& next) {
  auto same = [&](const Polynomial& a, const Polynomial& b) { return linear_(a - b) == 0; };
  for (const Application& other : applications_) {
    if (other.code != next.code || other.bits != next.bits) continue;
    const z3::expr swapped = describe(next.code).commutative && same(next.a, other.b) && same(next.b, other.a);
    linear_.assume(z3::implies((same(next.a, other.a) && same(next.b, other.b)) || swapped,
                               same(next.result.value, other.result.value)));
  }
  applications_.push_back(next);
}

Number IntegerDomain::unknown_result(Primitive code, unsigned bits, const Number& a, const Number& b,
                                     const Integer& high) {
  for (const Application& other : applications_)
    if (other.code == code && other.bits == bits && other.a == a.value && other.b == b.value) return other.result;
  Number result = high == 0 ? exactly(0) : bounded_atom(Integer(0), high);
  record({code, bits, a.value, b.value, result});
  return result;
}

Number IntegerDomain::multiply(const Number& a, const Number& b) {
  Number product = a * b;
  if (a.value.constant() || b.value.constant()) return product;
  auto at_least = [&](const Polynomial& x, const Polynomial& y) { return linear_(x - y) >= 0; };
  // (x - bound) * y has the sign of its factors.
  for (const auto& [x, y] : {std::pair(a, b), std::pair(b, a)}) {
    for (const Integer& bound : {x.low, Integer(-1), Integer(0), Integer(1), x.high}) {
      const z3::expr above = at_least(x.value, bound), below = at_least(bound, x.value);
      const z3::expr positive = at_least(y.value, 0), negative = at_least(0, y.value);
      linear_.assume(z3::implies((above && positive) || (below && negative), at_least(product.value, y.value * bound)));
      linear_.assume(z3::implies((above && negative) || (below && positive), at_least(y.value * bound, product.value)));
    }
  }
  linear_.assume(at_least(product.value, product.low) && at_least(product.high, product.value));
  record({Mul, 0, a.value, b.value, product});
  return product;
}

Value IntegerDomain::bare_product(const Value& a, const Value& b) {
  return {a.number * b.number, a.bits};
}

Value IntegerDomain::divide(Primitive code, const Value& a, const Value& b) {
  const bool is_signed = code == SDiv || code == SRem;
  const Number x = is_signed ? as_signed(a) : as_unsigned(a), y = is_signed ? as_signed(b) : as_unsigned(b);
  auto negated_if = [&](const Number& flag, const Number& number) { return choose(flag, exactly(0) - number, number); };
  auto magnitude = [&](const Number& number) {
    return Number{negated_if(is_negative(number), number).value, Integer(0), std::max(number.high, -number.low)};
  };
  const Number dividend = magnitude(x), divisor = magnitude(y);
  const Number by_zero = indicator(linear_(divisor.value) == 0);
  // For a zero divisor the quotient is not used, and the remainder is the dividend.
  const Number quotient = unknown_result(UDiv, 0, dividend, divisor, dividend.high);
  divisions_.push_back({dividend.value, divisor.value, quotient.value});
  const Number remainder{dividend.value - multiply(quotient, divisor).value, Integer(0), dividend.high};
  linear_.assume(linear_(remainder.value) >= 0 &&
                 (linear_(divisor.value) == 0 || linear_(remainder.value - divisor.value) < 0));
  if (code == URem || code == SRem) return {negated_if(is_negative(x), remainder), a.bits};
  return {negated_if(is_negative(x), negated_if(is_negative(y), choose(by_zero, exactly(-1), quotient))), a.bits};
}

Value IntegerDomain::shift(Primitive code, const Value& a, const Value& amount) {
  const Number by = as_unsigned(amount);
  if (!by.value.constant()) {
    Value result{unknown_result(code, a.bits, as_unsigned(a), by, power_of_two(a.bits) - 1), a.bits};
    if (code != Shl) right_shifts_.push_back({code == AShr, a, amount, result});
    return result;
  }
  const auto count = unsigned(std::int64_t(std::min(*by.value.constant(), Integer(a.bits))));
  if (code == Shl) return {a.number << count, a.bits};
  return {shift_down(code == AShr ? as_signed(a) : as_unsigned(a), count), a.bits};
}

/// One quotient cannot pass another before its ratio reaches what the other's next dividend would give.
void IntegerDomain::assume_ordered(const Quotient& a, const Quotient& b) {
  linear_.assume(z3::implies(linear_(a.divisor) > 0 && linear_(b.divisor) > 0 &&
                                 linear_(a.dividend * b.divisor - (b.dividend + 1) * a.divisor) < 0,
                             linear_(a.result - b.result) <= 0));
}

void IntegerDomain::assume_sign_kept(const Polynomial& value, const Polynomial& factor) {
  const z3::expr before = linear_(value), after = linear_(value * factor);
  linear_.assume(linear_(factor) < 0 || (z3::implies(before >= 0, after >= 0) && z3::implies(before <= 0, after <= 0)));
}

void IntegerDomain::relate_quotients() {
  if (right_shifts_.empty()) return;
  for (const auto& [is_signed, operand, amount, result] : std::exchange(right_shifts_, {})) {
    auto read = [&, is_signed = is_signed](const Value& value) {
      return (is_signed ? as_signed(value) : as_unsigned(value)).value;
    };
    const Quotient shifted{read(operand), shift(Shl, {exactly(1), operand.bits}, amount).number.value, read(result)};
    const Polynomial rest = shifted.dividend - shifted.result * shifted.divisor;
    linear_.assume(linear_(shifted.divisor) == 0 || (linear_(rest) >= 0 && linear_(rest - shifted.divisor) < 0));
    // Complementing a dividend complements its quotient, which relates a negative one to its magnitude's.
    const Quotient complement{-1 - shifted.dividend, shifted.divisor, -1 - shifted.result};
    for (const Quotient& division : divisions_) {
      for (const Quotient& other : {shifted, complement}) {
        assume_ordered(division, other);
        assume_ordered(other, division);
      }
    }
  }
  for (const Application& product : applications_) {
    if (product.code != Mul) continue;
    for (const Quotient& division : divisions_) {
      for (const Polynomial& value : {division.dividend, product.a - division.dividend}) {
        assume_sign_kept(value, product.b);
        assume_sign_kept(value - 1, product.b);
      }
    }
  }
}

bool IntegerDomain::relate_signed_products() {
  for (const auto& [a, b] : factors_) {
    const Number x = as_signed(a), y = as_signed(b);
    record({Mul, 0, x.value, y.value, x * y});
  }
  return !factors_.empty();
}

Number IntegerDomain::mask(const Value& value, const Integer& ones) {
  auto is_set = [&](unsigned bit) { return bit < value.bits && floorDiv(ones, power_of_two(bit)) % 2 != 0; };
  Number sum = exactly(0);
  for (unsigned start = 0, end = 0; start < value.bits; start = end + 1) {
    for (end = start; is_set(end);) ++end;
    if (end > start) sum = sum + (as_unsigned(slice(value, start, end - start)) << start);
  }
  return sum;
}

Number IntegerDomain::conjunction(const Value& a, const Value& b) {
  for (const auto& [x, y] : {std::pair(a, b), std::pair(b, a)}) {
    if (x.number.low >= -1 && x.number.high <= 0) return choose(is_negative(x.number), y.number, exactly(0));
    if (const auto ones = x.number.value.constant()) return mask(y, *ones);
  }
  const Number x = as_unsigned(a), y = as_unsigned(b);
  if (x.high <= 1 && y.high <= 1) return indicator(linear_(x.value + y.value) == 2);
  for (const auto& [low, high] : {std::pair(x, y), std::pair(y, x)}) {
    Integer above(1);
    while (above <= low.high) above *= 2;
    if (is_multiple(high.value, above)) return exactly(0);
  }
  Number both = unknown_result(And, 0, x, y, std::min(x.high, y.high));
  const z3::expr result = linear_(both.value), left = linear_(x.value), right = linear_(y.value);
  const z3::expr sign = linear_.number(power_of_two(a.bits - 1)), either = left + right - result;
  linear_.assume(result <= left && result <= right && either < 2 * sign);
  linear_.assume((result >= sign) == (left >= sign && right >= sign) &&
                 (either >= sign) == (left >= sign || right >= sign) &&
                 (either - result >= sign) == ((left >= sign) != (right >= sign)));
  return both;
}

Value IntegerDomain::binary(Primitive code, const Value& a, const Value& b) {
  auto order = [&](const Number& x, const Number& y, int slack) {
    return Value{indicator(linear_(x.value - y.value) < slack), 1};
  };
  // Wherever a factor's sign is unclear, its polynomial may stray far from the value.
  auto factor = [&](const Value& x) {
    const Integer limit = power_of_two(x.bits - 1);
    return x.number.low >= -limit && x.number.high < limit ? x.number : as_unsigned(x);
  };
  switch (code) {
  case Add: return {a.number + b.number, a.bits};
  case Sub: return {a.number - b.number, a.bits};
  case Mul: factors_.emplace_back(a, b); return {multiply(shortened(factor(a)), shortened(factor(b))), a.bits};
  case Shl:
  case LShr:
  case AShr: return shift(code, a, b);
  case And: return {conjunction(a, b), a.bits};
  case Or:
  case Xor: {
    const Value x{factor(a), a.bits}, y{factor(b), a.bits};
    const Number either = x.number + y.number - (conjunction(x, y) << (code == Xor ? 1 : 0));
    return {either, a.bits};
  }
  case Eq: return {indicator(equal(a, b)), 1};
  case Ne: return {indicator(!equal(a, b)), 1};
  case Ult:
  case Ule: return order(as_unsigned(a), as_unsigned(b), code == Ule);
  case Slt:
  case Sle: return order(as_signed(a), as_signed(b), code == Sle);
  default: return divide(code, a, b);
  }
}

Value IntegerDomain::select(const Value& condition, const Value& a, const Value& b) {
  return {choose(indicator(linear_(as_unsigned(condition).value) == 1), a.number, b.number), a.bits};
}

Value IntegerDomain::slice(const Value& value, unsigned offset, unsigned bits) {
  return {shift_down(value.number, offset), bits};
}

Value IntegerDomain::concat(const Value& low, const Value& high) {
  return {as_unsigned(low) + (high.number << low.bits), low.bits + high.bits};
}

Value IntegerDomain::convert(Primitive code, const Value& value, unsigned bits) {
  if (code == ZExt) return {as_unsigned(value), bits};
  return code == SExt ? Value{as_signed(value), bits} : junk(bits);
}

Value IntegerDomain::load(Access access, const Value&, const Value&) {
  return junk(access.bits);
}

Value IntegerDomain::store(Access, const Value& state, const Value&, const Value&, const Value&) {
  return state;
}

} // namespace egc::solver
