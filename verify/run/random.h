#pragma once

#include <llvm/ADT/APInt.h>

#include <iterator>
#include <span>

namespace egc::run {

/// SplitMix64: unlike the standard distributions, it gives the same numbers with every library.
class Random {
public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next() {
    std::uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
  }
  unsigned below(unsigned limit) { return next() % limit; }
  bool percent(unsigned chance) { return below(100) < chance; }
  template <class Choices>
  auto pick(const Choices& choices) {
    return *std::next(std::begin(choices), below(std::size(choices)));
  }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

  void fill(std::span<std::uint8_t> bytes);
  /// Uniform bits.
  llvm::APInt bits(unsigned width);
  /// A value near a boundary: small, extreme, a power of two, a run of ones, or a tie in rounding.
  llvm::APInt edge(unsigned width);
  /// A float whose exponent and digits are each often near a boundary.
  llvm::APInt edge_float(unsigned width);

private:
  std::uint64_t state_;
};

} // namespace egc::run
