#pragma once

#include "isel/prepare/memory/addresses.h"
#include "isel/prepare/memory/objects.h"

namespace egc {

/// A load or store that is not volatile.
struct PlainAccess {
  ir::ValueId id;
  Region region;
  std::uint32_t base;
  std::int64_t start, end;
  bool is_store;
  bool is_pair; // It touches only the two ends of its range. Stores are forwarded before there are any.

  bool shares_base(const PlainAccess& other) const { return base == other.base && region.space == other.region.space; }
  bool covers(const PlainAccess& other) const { return shares_base(other) && start <= other.start && other.end <= end; }
};

/// Accesses of one block with no other effect between them.
using Run = std::vector<PlainAccess>;

/// How many accesses of a run a search passes, which keeps the passes linear.
constexpr std::size_t max_reach = 64;

/// Only those of two or more accesses.
std::vector<Run> find_runs(const Editor& editor, const Target& target);
/// Whether two accesses must keep their order.
bool conflict(const ir::Function& function, const PlainAccess& a, const PlainAccess& b);

// Each of these is false if it changed nothing.

/// Replaces loads by what was stored, and drops the stores that are overwritten unread.
bool forward_stores(Editor& editor, const std::vector<Run>& runs);
/// Joins neighbouring loads where the first was, or neighbouring stores where the last was.
bool join_neighbours(Editor& editor, const Target& target, const std::vector<Run>& runs, bool stores);
/// Moves stores after the loads that follow them, which can then wait for memory together.
void sink_stores(Editor& editor, const std::vector<Run>& runs);

} // namespace egc
