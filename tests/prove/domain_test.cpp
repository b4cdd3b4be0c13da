// The solver's domains and the known-bits analysis, against concrete values.

#include "core/concrete.h"
#include "core/known_bits.h"
#include "verify/run/random.h"
#include "verify/solver/domain.h"
#include "verify/solver/integer_domain.h"

#include <doctest/doctest.h>
#include <llvm/ADT/StringExtras.h>

namespace egc::solver {
namespace {

using llvm::APInt;
constexpr unsigned budget = 50'000'000;

struct Case {
  Operator op;
  std::vector<APInt> operands;

  APInt result() const {
    ConcreteDomain domain;
    return apply_primitive<ConcreteDomain>(domain, op, operands);
  }
  std::string text() const {
    std::string line = fmt::format("{}<{}, {}, {}, {}>", describe(Primitive(op.code)).name, op[0], op[1], op[2], op[3]);
    for (const APInt& operand : operands) line += " " + llvm::toString(operand, 16, false);
    return line;
  }
};

Case random_case(run::Random& random, Primitive code, unsigned lanes) {
  auto float_width = [&] { return random.pick({16U, 32U, 64U}); };
  unsigned from = random.pick({1U, 3U, 8U, 16U, 32U, 64U, 65U, 128U}), to = from + random.below(70), offset = 0;
  if (code == Slice) to = 1 + random.below(from), offset = random.below(from - to + 1);
  if (code >= FPToUISat && code <= FPTrunc) from = float_width();
  if (code == UIToFP || code == SIToFP || code == FPExt || code == FPTrunc) to = float_width();

  const PrimitiveInfo& info = describe(code);
  Case result{Operator(code, lanes, from)};
  if (info.shape == Shape::Slice || info.shape == Shape::Cast) result.op = Operator(code, lanes, from, to, offset);
  if (info.shape == Shape::Bitwise) result.op = Operator(code, lanes * from);
  if (code == Concat) result.op = Operator(code, lanes * from, lanes * from);
  for (unsigned i = 0; i < info.arity; ++i) {
    const unsigned bits = lanes * (code == Select && i == 0 ? 1 : from);
    result.operands.push_back(random.percent(60) ? random.edge(bits) : random.bits(bits));
  }
  return result;
}

void for_random_cases(unsigned count, Primitive last, const std::function<void(const Case&)>& check) {
  run::Random random(1);
  for (Opcode code = Add; code <= last; ++code) {
    for (unsigned i = 0; i < count && code != AnyExt; ++i) {
      const Case one = random_case(random, Primitive(code), i % 4 == 3 ? 2 : 1);
      INFO(one.text());
      check(one);
    }
  }
}

TEST_CASE("bit-vector terms evaluate to the concrete result") {
  z3::context context;
  for_random_cases(60, FPTrunc, [&](const Case& one) {
    BitVectorDomain domain(context);
    std::vector<Formula> operands;
    for (const APInt& operand : one.operands) operands.push_back(domain.constant(operand));
    CHECK(value_of(z3::model(context), apply_primitive<BitVectorDomain>(domain, one.op, operands)) == one.result());
  });
}

// Z3 evaluates floats with one implementation and solves with another.
TEST_CASE("conversions give the concrete result in the solver") {
  z3::context context;
  for_random_cases(12, FPTrunc, [&](const Case& one) {
    if (one.op.code < UIToFP) return;
    BitVectorDomain domain(context);
    const Formula operand = domain.junk(one.operands[0].getBitWidth()), value = domain.constant(one.operands[0]);
    const Formula result = apply_primitive<BitVectorDomain>(domain, one.op, {&operand, 1});
    const z3::expr given = z3::ule(operand, value) && z3::uge(operand, value);
    CHECK(solve(given && result != domain.constant(one.result()), domain.theory(), budget).impossible());
  });
}

TEST_CASE("the integer domain never rules out the concrete result") {
  z3::context context;
  for_random_cases(16, SExt, [&](const Case& one) {
    if (describe(Primitive(one.op.code)).shape == Shape::Unary) return;
    IntegerDomain domain(context);
    std::vector<IntegerDomain::Value> operands;
    Formula given = context.bool_val(true);
    for (const APInt& value : one.operands) {
      // A constant operand takes other paths than an unknown one.
      const bool is_constant = operands.size() == 1 && value[0];
      operands.push_back(is_constant ? IntegerDomain::constant(value) : domain.junk(value.getBitWidth()));
      given = given && domain.equal(operands.back(), IntegerDomain::constant(value));
    }
    const auto result = apply_primitive<IntegerDomain>(domain, one.op, operands);
    given = given && domain.equal(result, IntegerDomain::constant(one.result()));
    CHECK(!solve(given && domain.facts(), Theory::Integers, budget / 100).impossible());
  });
}

TEST_CASE("known bits agree with the concrete result") {
  run::Random random(2);
  auto low_bits = [](const APInt& value) {
    const APInt low = value.zextOrTrunc(128);
    return Bits128(low.extractBitsAsZExtValue(64, 64)) << 64 | low.extractBitsAsZExtValue(64, 0);
  };
  auto repeats = [&](const APInt& value) {
    return low_bits(~(value ^ value.lshr(1)) & APInt::getSignedMaxValue(value.getBitWidth()));
  };
  for_random_cases(400, SExt, [&](const Case& one) {
    std::vector<KnownBits> operands;
    for (const APInt& value : one.operands) {
      const APInt known = ~random.edge(value.getBitWidth());
      operands.push_back({low_bits(known & ~value), low_bits(known & value), repeats(value)});
    }
    const KnownBits known = known_bits(one.op, operands);
    CHECK(bool((known.zero & ~low_bits(~one.result())) == 0 && (known.one & ~low_bits(one.result())) == 0));
    CHECK(bool((known.repeats & ~repeats(one.result())) == 0));
  });
}

TEST_CASE("known bits find what the rules rely on") {
  auto zeros = [](const Operator& op, std::vector<KnownBits> operands) {
    return std::uint64_t(known_bits(op, operands).zero);
  };
  CHECK(zeros(Operator(Add, 1, 16), {{0xff03}, {0xff01}}) == 0xfe01);
  CHECK(zeros(Operator(Mul, 1, 16), {{0xfff1}, {0xffe3}}) == 0xfe07);
  CHECK(zeros(Operator(Shl, 1, 8), {{0x80}, {0xfd, 0x02}}) == 0x03);
  CHECK(zeros(Operator(LShr, 1, 8), {{0x81}, {}}) == 0x80);
  CHECK(zeros(Operator(LShr, 2, 8), {{}, {0xfdfe, 0x0201}}) == 0xc080);
  const KnownBits extended = known_bits(Operator(SExt, 2, 4, 16), std::vector<KnownBits>(1));
  CHECK(std::uint64_t(known_signs(extended, 2, 16)) == 0xfff8fff8);
  CHECK(std::uint64_t(known_signs(extended, 4, 8)) == 0xfff8fff8);
  CHECK(zeros(Operator(Ult, 1, 8), {{0x00, 0x10}, {0xf0}}) == 1);
  CHECK(zeros(Operator(Ctpop, 1, 32), {{}}) == 0xffffffc0);
  CHECK(zeros(Operator(Freeze, 8), {{0xff}}) == 0);
}

TEST_CASE("a load sees the last store to each byte") {
  z3::context context;
  BitVectorDomain domain(context);
  const Access word(Operator(Store, 32, 64, 1, 1)), elsewhere(Operator(Store, 32, 64, 1, 3));
  const Formula p = domain.junk(64), q = domain.junk(64), a = domain.junk(32), b = domain.junk(32);
  const Formula all = context.bv_val(-1, 32), before = domain.store(word, domain.any_memory(), p, a, all);
  auto always = [](const z3::expr& claim) { return solve(!claim, Theory::Bits, budget).impossible(); };

  const Formula after = domain.load(word, domain.store(word, before, q, b, all), p);
  CHECK(always(z3::implies(q == p + 3, after == z3::concat(b.extract(7, 0), a.extract(23, 0)))));
  CHECK(always(z3::implies(q == p + 4, after == a)));
  CHECK(!always(after == a));
  CHECK(always(domain.load(word, domain.store(elsewhere, before, p, b, all), p) == a));
  CHECK(always(domain.load(word, domain.store(word, before, p, b, b), p) == (a | b)));
  CHECK(always(z3::implies(p == q, domain.load(word, before, p + 8) == domain.load(word, before, q + 8))));
}

} // namespace
} // namespace egc::solver
