#pragma once

#include "isel/lists.h"
#include "isel/prepare/loops.h"
#include "isel/target.h"

namespace egc {

/// Finds the values and branches on which lanes may disagree. It misses none once every divergent branch that it finds
/// has a join of its own or is a loop's only exit.
class Divergence {
public:
  Divergence(const ir::Function& function, const Loops& loops, const Target& target);

  std::vector<bool> values, branches;
  std::vector<BlockId> block_of; // For each value, if there are lanes.

private:
  bool sweep();
  void list_uniform_users();
  void spread(ir::ValueId first);
  bool is_source(const ir::Instruction& instruction) const;
  bool differs_at(ir::ValueId value, BlockId user) const;
  bool joins_lanes(BlockId block, const ir::Instruction& phi) const;

  const ir::Function& function_;
  const Loops& loops_;
  const Target& target_;
  std::vector<bool> left_apart_;                    // For each loop, whether lanes may leave it at different times.
  std::optional<Lists<ir::ValueId>> uniform_users_; // For each value, those that the first sweep left uniform.
};

} // namespace egc
