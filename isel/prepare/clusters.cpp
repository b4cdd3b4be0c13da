#include "isel/prepare/clusters.h"

#include <llvm/ADT/SmallSet.h>

namespace egc {

namespace {

constexpr std::size_t least_in_table = 4, most_bit_targets = 3, word_bits = 64;
/// A table that does not take all the ranges left is sought among this many, which keeps the search linear.
constexpr std::size_t longest_look = 512;

/// How many of the first ranges bit tests would tell apart more cheaply than comparisons.
std::size_t longest_for_bits(std::span<const CaseRange> ranges) {
  static constexpr unsigned least_comparisons[] = {0, 3, 5, 6}; // By the number of targets.
  llvm::SmallSet<BlockId, 4> targets;
  std::size_t longest = 0;
  for (unsigned i = 0, comparisons = 0; i < ranges.size(); ++i) {
    targets.insert(ranges[i].target);
    if (span_of(ranges[0].low, ranges[i].high) > word_bits || targets.size() > most_bit_targets) break;
    comparisons += ranges[i].low == ranges[i].high ? 1 : 2;
    if (i > 0 && comparisons >= least_comparisons[targets.size()]) longest = i + 1;
  }
  return longest;
}

} // namespace

Cluster::Cluster(Kind kind, std::span<const CaseRange> ranges) : kind(kind), ranges(ranges) {
  for (const CaseRange& range : ranges) weight += range.weight;
}

std::uint64_t span_of(const llvm::APInt& low, const llvm::APInt& high) {
  return (high - low).getLimitedValue(std::uint64_t(1) << 48) + 1;
}

std::vector<Cluster> find_clusters(std::span<const CaseRange> ranges, float density) {
  // For each range, the cases and the gaps before it. No table crosses a gap that is cut short here.
  std::vector<std::uint64_t> cases_before{0}, gaps_before{0};
  for (const CaseRange& range : ranges) cases_before.push_back(cases_before.back() + span_of(range.low, range.high));
  for (std::size_t i = 1; i < ranges.size(); ++i)
    gaps_before.push_back(gaps_before.back() + (ranges[i].low - ranges[i - 1].high).getLimitedValue(UINT32_MAX) - 1);
  const auto is_dense = [&](std::size_t first, std::size_t end) {
    const std::uint64_t cases = cases_before[end] - cases_before[first];
    return end - first >= least_in_table &&
           float(cases) >= density * float(cases + gaps_before[end - 1] - gaps_before[first]);
  };

  std::vector<Cluster> clusters;
  for (std::size_t first = 0; first < ranges.size(); first += clusters.back().ranges.size()) {
    std::size_t end = ranges.size();
    if (!is_dense(first, end))
      for (end = std::min(end, first + longest_look); end > first && !is_dense(first, end);) --end;
    const std::size_t for_table = end - first, for_bits = longest_for_bits(ranges.subspan(first));
    const Cluster::Kind kind = for_table > for_bits ? Cluster::Table : for_bits > 0 ? Cluster::Bits : Cluster::Single;
    clusters.emplace_back(kind, ranges.subspan(first, std::max<std::size_t>({for_table, for_bits, 1})));
  }
  return clusters;
}

} // namespace egc
