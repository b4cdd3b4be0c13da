#pragma once

// For a target to state its settings and its registers.

#include "core/error.h"
#include "isel/machine.h"

#include <numeric>

namespace egc {

inline std::int64_t find_setting(std::string_view name,
                                 std::initializer_list<std::pair<std::string_view, std::int64_t>> values) {
  for (const auto& [known, value] : values)
    if (known == name) return value;
  throw Error("this target has no setting '{}'", name);
}

/// As a RegisterFile's `order`.
inline std::vector<std::int16_t> first_registers(unsigned count) {
  std::vector<std::int16_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

} // namespace egc
