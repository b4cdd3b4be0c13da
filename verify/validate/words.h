#pragma once

#include "core/semantics.h"
#include "verify/validate/conditions.h"
#include "verify/validate/floats.h"
#include "verify/validate/linear_form.h"

#include <functional>
#include <optional>

namespace egc::validate {

/// The domain of words in a circuit. It has no memory.
class WordDomain {
public:
  using Value = Word;

  explicit WordDomain(Circuit& circuit) : circuit(circuit), conditions(circuit), floats_(*this) {}
  WordDomain(const WordDomain&) = delete;

  static Word constant(const llvm::APInt& value);
  static Word number(unsigned bits, std::uint64_t value) { return constant(llvm::APInt(64, value).zextOrTrunc(bits)); }
  Word junk(unsigned bits) { return circuit.inputs(bits, Gate::Varies); }
  Word binary(Primitive code, const Word& a, const Word& b);
  Word select(const Word& condition, const Word& a, const Word& b) { return step(choose(condition[0], a, b)); }
  Word select_by(Guard guard, const Word& a, const Word& b) { return select(Word{conditions.bit(guard)}, a, b); }
  static Word slice(const Word& value, unsigned offset, unsigned bits) {
    return {value.begin() + offset, value.begin() + offset + bits};
  }
  static Word concat(Word low, const Word& high) {
    low.insert(low.end(), high.begin(), high.end());
    return low;
  }
  Word convert(Primitive code, Word value, unsigned bits);
  Word floating(Primitive code, std::span<const Word> operands) { return floats_.apply(code, operands); }
  static Word load(Access, const auto&...) { throw Error("a pure operation reads memory"); }
  static Word store(Access, const auto&...) { throw Error("a pure operation writes memory"); }

  Bit test(Primitive comparison, const Word& a, const Word& b) { return binary(comparison, a, b)[0]; }
  Bit test(Primitive comparison, const Word& a, std::uint64_t b) { return test(comparison, a, number(a.size(), b)); }
  std::optional<llvm::APInt> as_constant(const Word& value) const;
  /// a - b, if their linear forms show that it is a constant.
  std::optional<llvm::APInt> distance(const Word& a, const Word& b) const;

  /// Hard operations are products, quotients and most of those on floats. Each operand of a box must come from here.
  /// An integer may be a limb or an extension of another.
  Word hard_operand(Word operand, bool may_be_limb = false);
  Word box(Primitive code, unsigned bits, std::vector<Word> operands);

  Circuit& circuit;
  Conditions conditions;
  FloatMode float_mode;
  unsigned hard_operations = 0; // A count, which leaves out products.
  /// These see each operand of a hard operation, which they may replace with an equal one, and each result.
  std::function<void(Word&, bool may_be_limb)> before_hard = [](Word&, bool) {};
  std::function<void(const Word&)> after_hard = [](const Word&) {};
  /// Sees the result of each selection, sum and shift, which it may replace with an equal one.
  std::function<void(Word&)> after_step = [](Word&) {};

private:
  Word step(Word result) const {
    after_step(result);
    return result;
  }
  Bit add_to(Word& sum, const Word& addend, Bit carry);
  Bit is_below(Word a, Word b, bool is_signed);
  Word choose(Bit condition, const Word& a, const Word& b);
  Word shift(Primitive code, Word value, const Word& amount);
  Word multiply(Word a, Word b);
  Word divide(Primitive code, const Word& a, const Word& b);
  Word narrowest_division(Primitive code, Word a, Word b);
  Bit is_different(const Word& a, const Word& b);
  Bit compare(Primitive code, const Word& a, const Word& b);

  Floats floats_;
  std::map<std::pair<Word, Word>, Bit> carries_; // By a sum and either of its operands.
};

} // namespace egc::validate
