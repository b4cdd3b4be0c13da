// Each value is sign-extended to the widest size. A narrower result is then the wide one cut and extended again, which
// changes nothing if its magnitude is small enough to say anything.

#include "verify/prove/magnitude_proof.h"

#include "core/magnitude.h"
#include "verify/solver/domain.h"
#include "verify/solver/integer_domain.h"

namespace egc::prove {

namespace {

constexpr unsigned width = max_magnitude_bits;

/// A SAT solver cannot see through a wide multiplier, but the bounds of integers settle each case.
Verdict prove_product() {
  z3::context context;
  solver::IntegerDomain integers(context);
  std::vector<solver::IntegerDomain::Value> factors[2];
  for (auto& list : factors)
    for (unsigned magnitude = 0; magnitude < width; ++magnitude)
      list.push_back(integers.convert(SExt, integers.junk(magnitude + 1), width));
  for (unsigned a = 0; a < width; ++a) {
    for (unsigned b = 0; b < width; ++b) {
      const auto product = solver::IntegerDomain::bare_product(factors[0][a], factors[1][b]).number;
      const solver::Integer limit = solver::power_of_two(magnitude_of<unsigned>(Mul, {a, b, 0, 0}));
      if (product.low < -limit || product.high >= limit)
        return {Status::Failed, fmt::format("it is wrong for the magnitudes {} and {}", a, b)};
    }
  }
  return {};
}

z3::expr has_magnitude(const z3::expr& value, const z3::expr& magnitude) {
  return z3::ashr(value, magnitude) == z3::ashr(value, width - 1);
}

} // namespace

Verdict prove_magnitude(Primitive code, unsigned budget) {
  if (code == Mul) return prove_product();
  z3::context context;
  solver::BitVectorDomain domain(context);
  auto count = [&] { return z3::zext(domain.junk(8), width - 8); };
  const z3::expr a = domain.junk(width), b = domain.junk(width);
  const MagnitudeInputs<z3::expr> in{count(), count(), count(), count()};
  const bool is_shift = code == Shl || code == AShr;
  const z3::expr amount = count();
  const z3::expr given =
      has_magnitude(a, in.first) && has_magnitude(b, in.second) && in.least_shift <= amount && amount <= in.most_shift;

  const z3::expr result = domain.binary(code, a, is_shift ? amount : b);
  const solver::Answer answer =
      solver::solve(given && !has_magnitude(result, magnitude_of(code, in)), solver::Theory::Bits, budget);
  if (answer.impossible()) return {};
  return {Status::Failed, answer.model ? "it claims too many sign bits" : "Z3 ran out of budget"};
}

} // namespace egc::prove
