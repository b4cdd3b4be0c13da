#pragma once

#include "isel/prepare/editor.h"
#include "isel/prepare/loops.h"
#include "isel/target.h"

#include <map>
#include <optional>

namespace egc {

/// A sum of multiples of values, modulo 2^64 or less. The term `one` is the number 1.
using Sum = std::map<ValueId, std::uint64_t>;
constexpr ValueId one = ~0U;

Sum operator+(Sum a, const Sum& b);
Sum operator-(const Sum& a, const Sum& b);
Sum operator*(Sum sum, std::uint64_t factor);
Sum as_sum(std::int64_t value);
bool is_number(const Sum& sum);
std::int64_t constant_part(const Sum& sum);
/// The number by which a sum that is not 0 must be multiplied to give another, if there is one.
std::optional<std::int64_t> ratio(const Sum& multiple, const Sum& base);

/// A value that is `start` in a loop's first round, and grows by `step` in each.
struct Affine {
  Sum start, step;
  unsigned cost = 0; // Of computing it in each round as it is written, in plain instructions.
};

/// Finds the affine values of one loop with one back edge. What their sums need goes at the end of its preheader.
class AffineValues {
public:
  AffineValues(Editor& editor, const Loops& loops, std::vector<BlockId>& block_of, BlockId header,
               const Target& target);

  bool is_invariant(ValueId id) const { return id >= block_of_.size() || !loops_.contains(header_, block_of_[id]); }
  /// Records that a new value is in the loop.
  ValueId add_to_loop(ValueId id, BlockId block);
  std::optional<Affine> find(ValueId id) { return find(id, Plain, editor_[id].bits, 0); }
  /// The invariant pointer that an address stays within, or `one`.
  ValueId object_of(ValueId id) const;
  ValueId compute(const Sum& sum, unsigned bits);
  unsigned words(unsigned bits) const { return (bits + word_bits_ - 1) / word_bits_; }

  BlockId preheader, latch;

private:
  /// How a value is brought to the width of the sum. An extension passes only through operations that cannot wrap.
  enum View : std::uint8_t { Plain, Signed, Unsigned };

  std::optional<Affine> find(ValueId id, View view, unsigned bits, unsigned depth);
  std::optional<Affine> find_variant(ValueId id, View view, unsigned bits, unsigned depth);
  std::optional<Affine> find_counter(ValueId phi, View view, unsigned bits);
  bool passes(ValueId id, View view) const;
  Sum invariant(ValueId id, View view, unsigned bits);
  Sum product(Sum a, const Sum& b, unsigned bits);
  ValueId make(const Operator& op, ValueId a, ValueId b = one);
  ValueId number(std::uint64_t value, unsigned bits);

  Editor& editor_;
  const Loops& loops_;
  const Library& library_;
  std::vector<BlockId>& block_of_;
  BlockId header_;
  unsigned word_bits_;
  std::map<std::tuple<ValueId, View, unsigned>, std::optional<Affine>> found_;
  std::map<std::tuple<Opcode, Parameters, std::uint64_t, ValueId>, ValueId> made_;
};

} // namespace egc
