#pragma once

// The transfer functions of the known-bits analysis. The compiler runs them on machine words and the prover on
// solver terms, so what is proved is what runs.

#include "core/operator.h"

#include <bit>
#include <span>

namespace egc {

/// Whether Transfer covers the operator. Arithmetic is covered at the widths that it is proved at.
inline bool has_transfer(const Operator& op) {
  const bool scalar = op[0] == 1;
  switch (op.code) {
  case And:
  case Or:
  case Xor:
  case Concat:
  case Select: return true;
  case Slice:
  case ZExt:
  case SExt:
  case AnyExt: return scalar;
  case Mul: return scalar && std::has_single_bit(op[1]) && op[1] <= 64;
  case UDiv:
  case SDiv:
  case URem:
  case SRem: return false;
  default: return op.code >= Add && op.code <= Ctpop && scalar && std::has_single_bit(op[1]) && op[1] <= max_width;
  }
}

/// `Words` has a 128-bit `Word` with the bitwise operators, `+`, `-` and `==`, a `Known` made of the words `zero`,
/// `one` and `repeats`, and `number`, `shl`, `lshr` (both shift everything out when oversized), `less`, `choose` and
/// `count_ones`.
template <class Words>
class Transfer {
public:
  using Word = typename Words::Word;
  using Known = typename Words::Known;

  explicit Transfer(Words words) : w_(words) {}

  /// For an operator that has_transfer. Its parameters are words, so that one proof can cover all sizes.
  Known operator()(Primitive code, std::span<const Word, 4> size, std::span<const Known> in) const {
    const Fixed found = fixed(code, size, in);
    return {found.zero, found.one, repeats(code, size, in)};
  }

  /// Includes the neighbours that are both known.
  Word all_repeats(const Known& a) const { return a.repeats | (a.zero & down(a.zero)) | (a.one & down(a.one)); }

private:
  struct Fixed {
    Word zero, one;
  };

  /// Those of arithmetic are in magnitude.h.
  Word repeats(Primitive code, std::span<const Word, 4> size, std::span<const Known> in) const {
    const Known& a = in[0];
    switch (code) {
    case And:
    case Or:
    case Xor: return all_repeats(a) & all_repeats(in[1]);
    case Select: return w_.choose(size[0] == w_.number(1), all_repeats(in[1]) & all_repeats(in[2]), w_.number(0));
    case Concat: return a.repeats | (w_.shl(in[1].repeats, size[0]) & down(~w_.number(0)));
    case Slice: return w_.lshr(a.repeats, size[3]) & down(ones(size[2]));
    case SExt: return a.repeats | (down(ones(size[2])) & ~down(ones(size[1])));
    case ZExt:
    case AnyExt: return a.repeats;
    default: return w_.number(0);
    }
  }

  Fixed fixed(Primitive code, std::span<const Word, 4> size, std::span<const Known> in) const {
    const Fixed a{in[0].zero, in[0].one};
    const Known& second = in[describe(code).arity > 1 ? 1 : 0];
    const Fixed b{second.zero, second.one};
    switch (code) {
    case And: return {a.zero | b.zero, a.one & b.one};
    case Or: return {a.zero & b.zero, a.one | b.one};
    case Xor: return {(a.zero & b.zero) | (a.one & b.one), (a.zero & b.one) | (a.one & b.zero)};
    case Concat: return {a.zero | w_.shl(b.zero, size[0]), a.one | w_.shl(b.one, size[0])};
    case Select: return select(size[0], a, b, {in[2].zero, in[2].one});
    case Slice: return {w_.lshr(a.zero, size[3]) & ones(size[2]), w_.lshr(a.one, size[3]) & ones(size[2])};
    case AnyExt: return a;
    case ZExt: return {a.zero | (ones(size[2]) & ~ones(size[1])), a.one};
    case SExt: return copy_sign(a, size[1], a, ones(size[2]) & ~ones(size[1]));
    case Add: return add(a, b, w_.number(0), ones(size[1]));
    case Sub: return add(a, invert(b), w_.number(1), ones(size[1]));
    case Mul: return multiply(a, b, ones(size[1]));
    case Shl:
    case LShr:
    case AShr: return shift(code, a, b, size[1]);
    case Eq: return invert(differ(a, b));
    case Ne: return differ(a, b);
    case Ult: return less(a, b, size[1]);
    case Ule: return invert(less(b, a, size[1]));
    case Slt: return less(flip_sign(a, size[1]), flip_sign(b, size[1]), size[1]);
    case Sle: return invert(less(flip_sign(b, size[1]), flip_sign(a, size[1]), size[1]));
    case Ctpop: return at_most(size[1], ones(size[1]));
    default: return at_most(size[1] - bit(!(a.one == w_.number(0))), ones(size[1])); // Ctlz and Cttz
    }
  }

  Word down(const Word& word) const { return w_.lshr(word, w_.number(1)); }
  Word ones(const Word& count) const { return ~w_.shl(~w_.number(0), count); }
  Word sign_bit(const Word& width) const { return w_.shl(w_.number(1), width - w_.number(1)); }
  Word bit(const auto& condition) const { return w_.choose(condition, w_.number(1), w_.number(0)); }
  Word trailing_run(const Word& word) const { return word & ~(word + w_.number(1)); }
  Word leading_run(const Word& word, const Word& all) const { return all & ~fill_down(~word & all); }
  static Fixed invert(const Fixed& a) { return {a.one, a.zero}; }

  /// Sets every bit below the highest set one.
  Word fill_down(Word word) const {
    for (unsigned step = 1; step < max_width; step *= 2) word = word | w_.lshr(word, w_.number(step));
    return word;
  }

  Fixed at_most(const Word& limit, const Word& all) const { return {all & ~fill_down(limit), w_.number(0)}; }

  Fixed select(const Word& lanes, const Fixed& condition, const Fixed& a, const Fixed& b) const {
    const Word one = w_.number(1);
    const Word never_a = w_.choose(lanes == one && condition.zero == one, ~w_.number(0), w_.number(0));
    const Word never_b = w_.choose(lanes == one && condition.one == one, ~w_.number(0), w_.number(0));
    return {(a.zero | never_a) & (b.zero | never_b), (a.one | never_a) & (b.one | never_b)};
  }

  /// Adds to `result` that its bits under `copies` are the sign of `source`.
  Fixed copy_sign(const Fixed& source, const Word& width, const Fixed& result, const Word& copies) const {
    const Word sign = sign_bit(width), none = w_.number(0);
    return {result.zero | w_.choose((source.zero & sign) == none, none, copies),
            result.one | w_.choose((source.one & sign) == none, none, copies)};
  }

  /// A carry is known where the smallest and the largest sum agree on it.
  Fixed add(const Fixed& a, const Fixed& b, const Word& carry, const Word& all) const {
    const Word largest = ~a.zero + ~b.zero + carry, smallest = a.one + b.one + carry;
    const Word known = all & (a.zero | a.one) & (b.zero | b.one) & ~(largest ^ smallest);
    return {known & ~smallest, known & smallest};
  }

  /// Trailing zeros add up, and so do lengths.
  Fixed multiply(const Fixed& a, const Fixed& b, const Word& all) const {
    auto join = [&](const Word& run, const Word& other) { return w_.shl(run, w_.count_ones(other)) | other; };
    const Word low_zeros = join(trailing_run(a.zero), trailing_run(b.zero));
    const Word reach = join(fill_down(~a.zero & all), fill_down(~b.zero & all));
    return {all & (low_zeros | ~reach), w_.number(0)};
  }

  /// An unknown amount keeps only the run of equal bits at the end where bits enter.
  Fixed shift(Primitive code, const Fixed& a, const Fixed& amount, const Word& width) const {
    const Word all = ones(width);
    auto move = [&](const Word& word) {
      return code == Shl ? w_.shl(word, amount.one) & all : w_.lshr(word, amount.one);
    };
    const Word entered = all & ~move(all);
    const Fixed moved = code == AShr ? copy_sign(a, width, {move(a.zero), move(a.one)}, entered)
                                     : Fixed{move(a.zero) | entered, move(a.one)};
    const auto exact = (amount.zero | amount.one) == all;
    auto run = [&](const Word& word) { return code == Shl ? trailing_run(word) : leading_run(word, all); };
    return {w_.choose(exact, moved.zero, run(a.zero)),
            w_.choose(exact, moved.one, code == AShr ? run(a.one) : w_.number(0))};
  }

  Fixed differ(const Fixed& a, const Fixed& b) const {
    return {w_.number(0), bit(!(((a.zero & b.one) | (a.one & b.zero)) == w_.number(0)))};
  }

  Fixed less(const Fixed& a, const Fixed& b, const Word& width) const {
    return {bit(!w_.less(a.one, ~b.zero & ones(width))), bit(w_.less(~a.zero & ones(width), b.one))};
  }

  /// Turns signed order into unsigned order.
  Fixed flip_sign(const Fixed& a, const Word& width) const {
    const Word known_sign = (a.zero | a.one) & sign_bit(width);
    return {a.zero ^ known_sign, a.one ^ known_sign};
  }

  Words w_;
};

} // namespace egc
