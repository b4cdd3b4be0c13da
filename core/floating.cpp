// Float arithmetic on concrete values, by the host's. A `double` has more than twice the digits of the narrower
// formats, so rounding a sum, product, quotient or root to it first changes nothing.

#include "core/concrete.h"

#include <bit>
#include <cmath>

namespace egc {

using llvm::APInt;

namespace {

APInt estimate(const APInt& value, const APInt& dropped, Estimates estimates) {
  const unsigned width = value.getBitWidth();
  const APInt mask = APInt::getLowBitsSet(width, dropped.getLimitedValue(width));
  // The top bit of a product with the golden ratio depends on all the bits of the value.
  const bool goes_up =
      estimates == Estimates::Mixed ? value.getZExtValue() * 0x9e3779b97f4a7c15 >> 63 != 0 : estimates == Estimates::Up;
  if (estimates == Estimates::Nearest) return (value + mask.lshr(1)) & ~mask;
  return (goes_up ? value + mask : value) & ~mask;
}

} // namespace

double decode_float(const APInt& bits) {
  const std::uint64_t word = bits.getZExtValue();
  switch (bits.getBitWidth()) {
  case 16: return double(std::bit_cast<_Float16>(std::uint16_t(word)));
  case 32: return std::bit_cast<float>(std::uint32_t(word));
  case 64: return std::bit_cast<double>(word);
  default: throw Error("there is no float format of {} bits", bits.getBitWidth());
  }
}

APInt encode_float(double value, unsigned bits) {
  if (std::isnan(value)) return FloatFormat(bits).quiet_nan();
  switch (bits) {
  case 16: return {16, std::bit_cast<std::uint16_t>(_Float16(value))};
  case 32: return {32, std::bit_cast<std::uint32_t>(float(value))};
  case 64: return {64, std::bit_cast<std::uint64_t>(value)};
  default: throw Error("there is no float format of {} bits", bits);
  }
}

APInt ConcreteDomain::floating(Primitive code, std::span<const APInt> in) const {
  if (code == FEstimate) return estimate(in[0], in[1], estimates);
  const unsigned bits = in[0].getBitWidth();
  const double a = decode_float(in[0]), b = in.size() > 1 ? decode_float(in[1]) : 0;
  switch (code) {
  case FAdd: return encode_float(a + b, bits);
  case FMul: return encode_float(a * b, bits);
  case FDiv: return encode_float(a / b, bits);
  case FRem: return encode_float(std::fmod(a, b), bits);
  case Fma: {
    // Of `half`s, a `double` loses only the end of a product too small to bring the sum near a tie.
    const double c = decode_float(in[2]);
    return encode_float(bits == 32 ? std::fmaf(float(a), float(b), float(c)) : std::fma(a, b, c), bits);
  }
  case FSqrt: return encode_float(std::sqrt(a), bits);
  case FFloor: return encode_float(std::floor(a), bits);
  case FCeil: return encode_float(std::ceil(a), bits);
  case FTrunc: return encode_float(std::trunc(a), bits);
  case FRoundEven: return encode_float(std::nearbyint(a), bits);
  case FExp2: return encode_float(std::exp2(a), bits);
  case FLog2: return encode_float(std::log2(a), bits);
  case FSin: return encode_float(std::sin(a), bits);
  case FCos: return encode_float(std::cos(a), bits);
  case FEq: return {1, a == b};
  case FNe: return {1, std::islessgreater(a, b)};
  case FLt: return {1, a < b};
  case FLe: return {1, a <= b};
  case FUnordered: return {1, std::isunordered(a, b)};
  default: throw Error("'{}' is not a float operation", describe(code).name);
  }
}

} // namespace egc
