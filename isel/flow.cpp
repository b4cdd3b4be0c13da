#include "isel/flow.h"

namespace egc {

Dominators::Dominators(std::vector<BlockId> parents)
    : parents_(std::move(parents)), first_(parents_.size()), sizes_(parents_.size(), 1) {
  for (BlockId block = parents_.size(); block-- > 1;) sizes_[parents_[block]] += sizes_[block];
  std::vector<std::uint32_t> taken(parents_.size(), 1);
  for (BlockId block = 1; block < parents_.size(); ++block) {
    first_[block] = first_[parents_[block]] + taken[parents_[block]];
    taken[parents_[block]] += sizes_[block];
  }
}

} // namespace egc
