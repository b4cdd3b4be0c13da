#pragma once

// Divides the cases of a switch among ranges, jump tables and bit tests.

#include "isel/flow.h"

namespace egc {

/// The values from `low` to `high`, as signed numbers, go to one block.
struct CaseRange {
  llvm::APInt low, high;
  BlockId target;
  float weight;
};

/// Neighbouring ranges that one piece of code tells apart.
struct Cluster {
  enum Kind : std::uint8_t { Single, Table, Bits };
  Kind kind;
  std::span<const CaseRange> ranges;
  float weight = 0;

  Cluster(Kind kind, std::span<const CaseRange> ranges);
  const llvm::APInt& low() const { return ranges.front().low; }
  const llvm::APInt& high() const { return ranges.back().high; }
};

/// The number of values from `low` to `high`, or a huge one.
std::uint64_t span_of(const llvm::APInt& low, const llvm::APInt& high);

/// The ranges are in ascending order. Of a table's entries, at least the share `density` are cases.
std::vector<Cluster> find_clusters(std::span<const CaseRange> ranges, float density);

} // namespace egc
