#pragma once

#include "verify/run/simulator.h"

namespace egc::run {

/// What an intrinsic asks about the grid.
struct GridQuery {
  enum Quantity : std::uint8_t { Item, Group, Groups, GroupSize, GlobalSize };
  Quantity quantity;
  unsigned axis;
};
GridQuery grid_query(std::string_view intrinsic);

/// What the target supplies under a name of `Function::environment`, to one work-item.
std::uint64_t environment_value(std::string_view name, const Launch& launch, unsigned group, unsigned item);

} // namespace egc::run
