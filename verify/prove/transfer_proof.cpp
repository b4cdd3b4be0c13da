#include "verify/prove/transfer_proof.h"

#include "core/transfer.h"
#include "verify/solver/domain.h"
#include "verify/solver/integer_domain.h"

#include <llvm/ADT/StringExtras.h>

namespace egc::prove {

using solver::Formula;

namespace {

struct SolverWords {
  using Word = Formula;
  struct Known {
    Formula zero, one, repeats;
  };

  z3::context& context;

  Word number(unsigned value) const { return context.bv_val(value, max_width); }
  static Word shl(const Word& word, const Word& amount) { return z3::shl(word, amount); }
  static Word lshr(const Word& word, const Word& amount) { return z3::lshr(word, amount); }
  static z3::expr less(const Word& a, const Word& b) { return z3::ult(a, b); }
  static Word choose(const z3::expr& condition, const Word& a, const Word& b) { return z3::ite(condition, a, b); }
  Word count_ones(const Word& word) const {
    Formula count = context.bv_val(0, 8);
    for (unsigned i = 0; i < max_width; ++i) count = count + z3::zext(word.extract(i, i), 7);
    return z3::zext(count, max_width - 8);
  }
};

class TransferProof {
public:
  TransferProof(Primitive code, unsigned budget) : code_(code), budget_(budget) {}

  /// Arithmetic, against the primitive's meaning at one width.
  Verdict at_width(unsigned width) {
    std::vector<Formula> operands;
    inputs_.clear();
    for (unsigned i = 0; i < describe(code_).arity; ++i) {
      operands.push_back(domain_.junk(width));
      auto some_of = [&](const z3::expr& bits) { return widen(bits & domain_.junk(width)); };
      inputs_.push_back({some_of(~operands[i]), some_of(operands[i]), words_.number(0)});
    }
    const Operator op(code_, 1, width);
    const std::array sizes{words_.number(1), words_.number(width), words_.number(0), words_.number(0)};
    if (code_ == Mul) {
      const Formula product = domain_.junk(width);
      return check(sizes, widen(product), sizes[1], product_lemmas(operands[0], operands[1], product));
    }
    const Formula result = apply_primitive<solver::BitVectorDomain>(domain_, op, operands);
    return check(sizes, widen(result), words_.number(result_bits(op)), context_.bool_val(true));
  }

  /// An operation that only moves or combines bits, at all sizes. Each value is its low 128 bits, and whatever comes
  /// from above them is junk.
  Verdict at_all_sizes() {
    auto size = [&] { return widen(domain_.junk(16)); };
    const std::array<Formula, 4> sizes{size(), size(), size(), size()};
    const auto& [first, from, to, offset] = sizes;
    const Formula junk = domain_.junk(max_width), any = size();
    const z3::expr added = ones(to) & ~ones(from), widens = z3::ule(from, to) && from != 0;
    const z3::expr always = context_.bool_val(true);
    if (code_ == Select) {
      const Formula condition = input(first), a = input(any), b = input(any);
      const z3::expr picks = z3::ite(first == 1, -condition, junk);
      return check(sizes, (a & picks) | (b & ~picks), any, always);
    }
    if (describe(code_).shape == Shape::Bitwise) {
      const Formula a = input(first);
      return check(sizes, domain_.binary(code_, a, input(first)), first, always);
    }
    const Formula a = input(code_ == Concat ? first : from);
    switch (code_) {
    case Concat: return check(sizes, a | z3::shl(input(from), first), first + from, always);
    case Slice: return check(sizes, (z3::lshr(a, offset) | (junk & ~z3::lshr(ones(), offset))) & ones(to), to, always);
    case ZExt: return check(sizes, a, to, widens);
    case SExt: return check(sizes, z3::ite(z3::lshr(a, from - 1) == 0, a, a | added), to, widens);
    default: return check(sizes, a | (junk & added), to, widens);
    }
  }

private:
  /// A SAT solver cannot see through a wide multiplier. In its place stand those facts about the zeros at either end
  /// of a product that integer arithmetic proves.
  z3::expr product_lemmas(const z3::expr& a, const z3::expr& b, const z3::expr& product) {
    const unsigned width = product.get_sort().bv_size();
    solver::IntegerDomain integers(context_);
    auto zeros = [&](unsigned count) { return integers.constant(llvm::APInt(count, 0)); };
    z3::expr_vector lemmas(context_);
    for (const bool at_top : {false, true}) {
      auto offset = [&](unsigned count) { return at_top ? width - count : 0; };
      auto has_zeros = [&](const z3::expr& value, unsigned count) {
        return count == 0 ? context_.bool_val(true) : domain_.slice(value, offset(count), count) == 0;
      };
      std::vector<solver::IntegerDomain::Value> with_zeros[2];
      for (auto& list : with_zeros) {
        list.push_back(integers.junk(width));
        for (unsigned count = 1; count < width; ++count) {
          const auto rest = integers.junk(width - count);
          list.push_back(at_top ? integers.concat(rest, zeros(count)) : integers.concat(zeros(count), rest));
        }
        list.push_back(zeros(width));
      }
      for (unsigned i = 0; i <= width; ++i) {
        for (unsigned j = 0; j <= width; ++j) {
          const int count = std::max(i, j) == width ? width : at_top ? i + j - width : i + j;
          if (count <= 0 || count > int(width)) continue;
          const auto end =
              integers.slice(integers.bare_product(with_zeros[0][i], with_zeros[1][j]), offset(count), count);
          if (integers.equal(end, zeros(count)).is_true())
            lemmas.push_back(z3::implies(has_zeros(a, i) && has_zeros(b, j), has_zeros(product, count)));
        }
      }
    }
    return z3::mk_and(lemmas);
  }

  static Formula widen(const z3::expr& value) { return z3::zext(value, max_width - value.get_sort().bv_size()); }
  z3::expr ones() const { return ~words_.number(0); }
  z3::expr ones(const z3::expr& count) const { return ~z3::shl(ones(), count); }

  z3::expr repeats_in(const z3::expr& value, const z3::expr& bits) const {
    return ~(value ^ z3::lshr(value, 1)) & z3::lshr(ones(bits), 1);
  }

  Formula input(const Formula& bits) {
    const Formula value = domain_.junk(max_width) & ones(bits);
    auto some_of = [&](const z3::expr& mask) { return mask & domain_.junk(max_width); };
    inputs_.push_back({some_of(~value & ones(bits)), some_of(value), some_of(repeats_in(value, bits))});
    return value;
  }

  Verdict check(const std::array<Formula, 4>& sizes, const z3::expr& result, const z3::expr& bits,
                const z3::expr& given) {
    const auto [zero, one, repeats] = Transfer(words_)(code_, sizes, inputs_);
    const z3::expr wrong = (zero & (result | ~ones(bits))) | (one & ~result) | (repeats & ~repeats_in(result, bits));
    const solver::Answer answer = solver::solve(given && wrong != 0, solver::Theory::Bits, budget_);
    if (answer.impossible()) return {};
    if (!answer.model) return {Status::Failed, "Z3 ran out of budget"};
    auto show = [&](const z3::expr& word) {
      return llvm::toString(solver::value_of(*answer.model, word), 16, false, true);
    };
    std::string reason = fmt::format("the bits {} are wrong\n  at sizes {}, {}, {}, {}", show(wrong), show(sizes[0]),
                                     show(sizes[1]), show(sizes[2]), show(sizes[3]));
    for (const auto& known : inputs_)
      reason += fmt::format("\n  operand: zero {}, one {}, repeats {}", show(known.zero), show(known.one),
                            show(known.repeats));
    return {Status::Failed, reason};
  }

  Primitive code_;
  unsigned budget_;
  z3::context context_;
  solver::BitVectorDomain domain_{context_};
  SolverWords words_{context_};
  std::vector<SolverWords::Known> inputs_;
};

} // namespace

std::vector<Primitive> analysed_primitives() {
  std::vector<Primitive> codes;
  for (Opcode code = 0; code < primitive_count; ++code)
    if (has_transfer(Operator(code, 1, 8, 8))) codes.push_back(Primitive(code));
  return codes;
}

Verdict prove_transfer(Primitive code, unsigned budget) {
  TransferProof proof(code, budget);
  const Shape shape = describe(code).shape;
  if (shape != Shape::Binary && shape != Shape::Compare && shape != Shape::Unary) return proof.at_all_sizes();
  for (unsigned width = 1; width <= UINT16_MAX; ++width) {
    if (!has_transfer(Operator(code, 1, width))) continue;
    if (Verdict verdict = proof.at_width(width); verdict.status == Status::Failed) return verdict;
  }
  return {};
}

} // namespace egc::prove
