#include "verify/run/random.h"

#include "core/float_format.h"

#include <algorithm>
#include <cstring>

namespace egc::run {

using llvm::APInt;

void Random::fill(std::span<std::uint8_t> bytes) {
  for (std::size_t at = 0; at < bytes.size(); at += 8) {
    const std::uint64_t word = next();
    std::memcpy(&bytes[at], &word, std::min<std::size_t>(8, bytes.size() - at));
  }
}

APInt Random::bits(unsigned width) {
  APInt value = APInt::getZero(width);
  for (unsigned at = 0; at < width; at += 64) value.insertBits(next(), at, std::min(64U, width - at));
  return value;
}

APInt Random::edge(unsigned width) {
  auto power = [&] { return APInt::getOneBitSet(width, below(width)); };
  APInt value = APInt::getZero(width);
  switch (below(8)) {
  case 0: return value;
  case 1: break;
  case 2: value.setSignBit(); break;
  case 3: value = power(); break;
  case 4: value += below(2 * width); break;
  case 5: value = bits(width).lshr(below(width)); break;
  case 6: value.setBits(below(width), width); break;
  default:
    // The bit just below the last that a half, float or double keeps.
    value = power();
    value |= value.lshr(std::min(width, pick({11U, 24U, 53U})));
  }
  if (percent(50)) value += APInt(64, pick({1, -1}), true).sextOrTrunc(width);
  return percent(25) ? -value : value;
}

APInt Random::edge_float(unsigned width) {
  const FloatFormat format(width);
  const int bias = format.bias(), digits = int(format.fraction_bits);
  const int centre =
      pick({0, digits, bias - digits, bias, bias, bias + 6, bias + digits, 2 * bias - digits, 2 * bias + 1});
  const int exponent = percent(25) ? int(below(2 * bias + 2)) : centre + (percent(30) ? 0 : int(below(9)) - 4);
  APInt value = (percent(50) ? edge(digits) : bits(digits)).zext(width);
  value.insertBits(std::clamp(exponent, 0, 2 * bias + 1), digits, format.exponent_bits);
  value.setBitVal(width - 1, percent(40));
  return value;
}

} // namespace egc::run
