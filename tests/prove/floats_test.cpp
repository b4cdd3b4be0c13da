// The meaning of the float primitives, against LLVM's software floats and in the solver.

#include "core/concrete.h"
#include "verify/run/random.h"
#include "verify/solver/domain.h"

#include <doctest/doctest.h>
#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/StringExtras.h>

#include <bit>
#include <cmath>

namespace egc::solver {
namespace {

using llvm::APFloat;
using llvm::APInt;

/// Operands after the first are often close to it, so that sums cancel, or are powers of two.
void for_float_cases(unsigned count, Primitive last,
                     const std::function<void(Primitive, std::span<const APInt>)>& check) {
  run::Random random(3);
  for (Opcode code = FAdd; code <= last; ++code) {
    for (unsigned i = 0; i < count; ++i) {
      const unsigned width = random.pick({16U, 32U, 64U});
      std::vector<APInt> operands{random.edge_float(width)};
      std::string text = fmt::format("{} {}", describe(Primitive(code)).name, toString(operands[0], 16, false));
      while (operands.size() < describe(Primitive(code)).arity) {
        APInt next = random.percent(25) ? operands[0] + random.edge(width) : random.edge_float(width);
        if (random.percent(20)) next.clearLowBits(FloatFormat(width).fraction_bits);
        text += " " + toString(next, 16, false);
        operands.push_back(next);
      }
      INFO(text);
      check(Primitive(code), operands);
    }
  }
}

APInt by_software(Primitive code, std::span<const APInt> in) {
  const unsigned width = in[0].getBitWidth();
  const auto& format = width == 16 ? APFloat::IEEEhalf() : width == 32 ? APFloat::IEEEsingle() : APFloat::IEEEdouble();
  APFloat a(format, in[0]);
  const APFloat b(format, in[in.size() > 1 ? 1 : 0]);
  switch (code) {
  case FAdd: a = a + b; break;
  case FMul: a = a * b; break;
  case FDiv: a = a / b; break;
  case FRem: a.mod(b); break;
  default: a.fusedMultiplyAdd(b, APFloat(format, in[2]), APFloat::rmNearestTiesToEven);
  }
  return a.isNaN() ? FloatFormat(width).quiet_nan() : a.bitcastToAPInt();
}

TEST_CASE("host arithmetic rounds as software floats do") {
  for_float_cases(3000, Fma, [](Primitive code, std::span<const APInt> in) {
    REQUIRE((ConcreteDomain().floating(code, in) == by_software(code, in)));
  });
}

TEST_CASE("exact float terms evaluate to the concrete result") {
  z3::context context;
  for_float_cases(150, FUnordered, [&](Primitive code, std::span<const APInt> in) {
    if (code == FRem || (code >= FExp2 && code <= FCos)) return;
    BitVectorDomain domain(context);
    std::vector<Formula> operands;
    for (const APInt& operand : in) operands.push_back(domain.constant(operand));
    REQUIRE((value_of(z3::model(context), domain.floating(code, operands)) == ConcreteDomain().floating(code, in)));
  });
}

TEST_CASE("conversions between floats evaluate to the concrete result") {
  z3::context context;
  run::Random random(4);
  for (unsigned i = 0; i < 600; ++i) {
    // Narrowing is of most interest near the range of the result.
    const unsigned from = random.pick({16U, 32U, 64U}), to = random.pick({16U, 32U, 64U});
    const APInt value = ConcreteDomain::convert(FPExt, random.edge_float(to), from) + random.edge(from).lshr(from / 4);
    BitVectorDomain domain(context);
    INFO(toString(value, 16, false), " to ", to);
    REQUIRE((value_of(z3::model(context), domain.convert(FPTrunc, domain.constant(value), to)) ==
             ConcreteDomain::convert(FPTrunc, value, to)));
  }
}

TEST_CASE("opaque float terms never rule out the concrete result") {
  z3::context context;
  for_float_cases(25, FCos, [&](Primitive code, std::span<const APInt> in) {
    BitVectorDomain domain(context, Floats::Opaque);
    std::vector<Formula> operands;
    for (const APInt& operand : in) operands.push_back(domain.constant(operand));
    const z3::expr same = domain.floating(code, operands) == domain.constant(ConcreteDomain().floating(code, in));
    REQUIRE(solve(same, Theory::Bits, 10'000'000).result == z3::sat);
  });
}

TEST_CASE("a narrow conversion to an integer is the widest one, clamped") {
  z3::context context;
  run::Random random(5);
  for (unsigned i = 0; i < 40; ++i) {
    const APInt value = random.edge_float(random.pick({16U, 32U, 64U}));
    const Primitive code = random.pick({FPToUISat, FPToSISat});
    const unsigned bits = random.pick({1U, 8U, 33U, 128U});
    BitVectorDomain domain(context, Floats::Clamps);
    auto agrees = [&](Primitive conversion, unsigned size) {
      return domain.convert(conversion, domain.constant(value), size) ==
             domain.constant(ConcreteDomain::convert(conversion, value, size));
    };
    REQUIRE(solve(agrees(FPToSISat, max_width + 2) && !agrees(code, bits), Theory::Bits, 10'000'000).impossible());
  }
}

/// Signs are left out where they only give the result's.
void compare_halves_in_float(unsigned stride) {
  std::vector<float> values;
  for (unsigned bits = 0; bits <= 0x7c00; ++bits) values.push_back(std::bit_cast<_Float16>(std::uint16_t(bits)));
  auto same = [](float narrow, double wide) { return _Float16(narrow) == _Float16(wide) || std::isnan(wide); };
  std::uint64_t differences = 0;
  for (unsigned i = 0; i < values.size(); i += stride) {
    const double a = values[i];
    for (const float b : values)
      differences += !same(values[i] + b, a + b) || !same(values[i] - b, a - b) || !same(values[i] * b, a * b) ||
                     !same(values[i] / b, a / b);
  }
  for (const float a : values) differences += !same(std::sqrt(a), std::sqrt(double(a)));
  CHECK(differences == 0);
}

TEST_CASE("arithmetic on halves may go by way of float") {
  compare_halves_in_float(997);
}

TEST_CASE("arithmetic on every pair of halves may go by way of float" * doctest::skip()) {
  compare_halves_in_float(1);
}

} // namespace
} // namespace egc::solver
