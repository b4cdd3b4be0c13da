#pragma once

#include "core/semantics.h"
#include "verify/solver/polynomial.h"

namespace egc::solver {

/// Bit-vectors as polynomials over the integers, for the products and quotients that are too wide for a SAT solver.
/// It knows only part of what some operations do, so it can prove an equality but not refute one.
class IntegerDomain {
public:
  /// An integer, with bounds that it keeps to.
  struct Number {
    Polynomial value;
    Integer low, high;
  };
  /// The number modulo 2^bits. Reducing only when needed keeps sums of partial products plain polynomials.
  struct Value {
    Number number;
    unsigned bits;
  };

  explicit IntegerDomain(z3::context& context) : linear_(context) {}

  static Value constant(const llvm::APInt& value);
  Value junk(unsigned bits);
  Value binary(Primitive code, const Value& a, const Value& b);
  Value select(const Value& condition, const Value& a, const Value& b);
  Value slice(const Value& value, unsigned offset, unsigned bits);
  Value concat(const Value& low, const Value& high);
  Value convert(Primitive code, const Value& value, unsigned bits);
  Value floating(Primitive code, std::span<const Value> operands) {
    return junk(result_bits(Operator(code, 1, operands[0].bits)));
  }
  Value load(Access access, const Value& state, const Value& address);
  static Value store(Access access, const Value& state, const Value& address, const Value& value, const Value& mask);

  /// `Mul`, without the facts that relate it to other products.
  static Value bare_product(const Value& a, const Value& b);
  z3::expr equal(const Value& a, const Value& b);
  /// Adds the facts that tie each division so far to each right shift by a variable, and to bounds on its dividend.
  void relate_quotients();
  /// Adds that products are equal whose factors are equal as signed numbers. False if there are none.
  bool relate_signed_products();
  /// What holds of all the values made so far.
  z3::expr facts() const { return linear_.facts(); }

  FloatMode float_mode;

private:
  /// An operation that linear arithmetic cannot express.
  struct Application {
    Primitive code;
    unsigned bits;
    Polynomial a, b;
    Number result;
  };

  /// A ratio, rounded down. It says nothing if the divisor is zero.
  struct Quotient {
    Polynomial dividend, divisor, result;
  };
  struct Shift {
    bool is_signed;
    Value operand, amount, result;
  };

  void assume_ordered(const Quotient& a, const Quotient& b);
  void assume_sign_kept(const Polynomial& value, const Polynomial& factor);
  Number bounded_atom(const Integer& low, const Integer& high);
  Number indicator(const z3::expr& condition);
  Number with_atom_bounds(const Polynomial& value) const;
  Number shift_down(const Number& number, unsigned bits);
  Number quotient_atom(const Polynomial& value, unsigned bits);
  Number as_unsigned(const Value& value);
  Number as_signed(const Value& value);
  Number choose(const Number& flag, const Number& a, const Number& b);
  Number shortened(const Number& number);
  Number is_negative(const Number& number);
  Number multiply(const Number& a, const Number& b);
  Value divide(Primitive code, const Value& a, const Value& b);
  Value shift(Primitive code, const Value& a, const Value& amount);
  Number conjunction(const Value& a, const Value& b);
  Number mask(const Value& value, const Integer& ones);
  Number unknown_result(Primitive code, unsigned bits, const Number& a, const Number& b, const Integer& high);
  void record(const Application& application);

  Linearizer linear_;
  std::map<Atom, std::pair<Integer, Integer>> bounds_;
  std::map<std::pair<Polynomial, unsigned>, Number> quotients_;
  std::map<Atom, std::pair<Polynomial, unsigned>> dividends_;
  std::vector<Application> applications_;
  std::vector<Quotient> divisions_;
  std::vector<Shift> right_shifts_;
  std::vector<std::pair<Value, Value>> factors_;
};

} // namespace egc::solver
