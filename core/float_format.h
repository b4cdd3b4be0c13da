#pragma once

#include <llvm/ADT/APInt.h>

namespace egc {

/// The fields of the IEEE format of 16, 32 or 64 bits.
struct FloatFormat {
  unsigned bits, fraction_bits, exponent_bits;

  explicit FloatFormat(unsigned bits)
      : bits(bits), fraction_bits(bits == 16   ? 10
                                  : bits == 32 ? 23
                                               : 52),
        exponent_bits(bits - 1 - fraction_bits) {}

  int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  llvm::APInt sign() const { return llvm::APInt::getSignMask(bits); }
  llvm::APInt one() const { return llvm::APInt(bits, bias()) << fraction_bits; }
  llvm::APInt infinity() const { return llvm::APInt::getBitsSet(bits, fraction_bits, bits - 1); }
  /// The NaN that stands for all that arithmetic may give. They differ from it in any of the bits that it has clear.
  llvm::APInt quiet_nan() const { return llvm::APInt::getBitsSet(bits, fraction_bits - 1, bits - 1); }
};

} // namespace egc
