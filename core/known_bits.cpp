#include "core/known_bits.h"

#include "core/transfer.h"

namespace egc {
namespace {

struct MachineWords {
  using Word = Bits128;
  using Known = KnownBits;

  static Word number(unsigned value) { return value; }
  static Word shl(Word word, Word amount) { return amount < max_width ? word << unsigned(amount) : 0; }
  static Word lshr(Word word, Word amount) { return amount < max_width ? word >> unsigned(amount) : 0; }
  static bool less(Word a, Word b) { return a < b; }
  static Word choose(bool condition, Word a, Word b) { return condition ? a : b; }
  static Word count_ones(Word word) {
    return std::popcount(std::uint64_t(word)) + std::popcount(std::uint64_t(word >> 64));
  }
};

} // namespace

KnownBits known_bits(const Operator& primitive, std::span<const KnownBits> operands) {
  if (!has_transfer(primitive)) return {};
  const std::array<Bits128, 4> sizes{primitive[0], primitive[1], primitive[2], primitive[3]};
  return Transfer(MachineWords())(Primitive(primitive.code), sizes, operands);
}

} // namespace egc
